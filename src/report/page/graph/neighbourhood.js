// The states next to the current one, in place of a composed graph that is too large to draw.

const NEAR = { width: 560, row: 58, box: 24, indent: 34, mostBefore: 4, mostAfter: 12, longestLabel: 68 };
const coloursByState = new Map(data.marked);

/**
 * The first edges that lead to a state, each with the state that it leaves.
 * @param {number} target
 */
function edgesTo(target) {
  /** @type {{from: number, edge: number}[]} */
  const found = [];
  for (let [edge, from] = [0, 0]; edge < data.edges.length && found.length < NEAR.mostBefore; edge++) {
    while (data.states[from][2] <= edge) from++;
    if (data.edges[edge][0] === target) found.push({ from, edge });
  }
  return found;
}

/**
 * A box names the values in which its state differs from the `current` one.
 * @param {number} state
 * @param {number} current
 * @param {number} x
 * @param {number} y
 * @param {boolean} isHere
 */
function stateBox(state, current, x, y, isHere) {
  const [values, , , fault] = data.states[state];
  const here = new Set(data.states[current][0]);
  const differing = values.filter((pair) => !here.has(pair)).map((pair) => data.pairs[pair].join("="));
  const width = NEAR.width - x - 6;
  const colours = coloursByState.get(state) ?? ["#f6f8fa"];
  const stripes = colours.map((fill, index) => svg("rect", { x: x + (width * index) / colours.length, y, width: width / colours.length, height: NEAR.box, fill }));
  const frame = svg("rect", { class: isHere ? "box here" : fault ? "box broken" : "box", x, y, width, height: NEAR.box });
  const text = shortened([`state ${state}${fault ? `: ${fault}` : ""}`, ...differing].join("  "), NEAR.longestLabel);
  return svg("g", {}, stripes, frame, svg("text", { x: x + 6, y: y + NEAR.box / 2 }, text));
}

/**
 * @param {number} edge
 * @param {number} y
 */
function edgeLabel(edge, y) {
  const { name, text } = stepOf(data.library, routeOf(edge).step);
  return svg("text", { x: NEAR.indent, y }, shortened(`${name}: ${text}`, NEAR.longestLabel));
}

/**
 * @param {number} state
 * @param {(edge: number) => void} take
 */
function neighbourhood(state, take) {
  const [before, all] = [edgesTo(state), edgesFrom(state)];
  const after = all.slice(0, NEAR.mostAfter);
  const top = 8 + NEAR.row * before.length;
  const earlier = before.flatMap(({ from, edge }, index) => {
    const y = 8 + NEAR.row * index;
    const way = svg("path", { class: "way", d: `M${NEAR.indent} ${y + NEAR.box / 2}H18V${top - 3}` });
    return [way, stateBox(from, state, NEAR.indent, y, false), edgeLabel(edge, y + NEAR.box + 11)];
  });
  const later = after.flatMap((edge, index) => {
    const y = top + NEAR.row * (index + 1);
    const box = stateBox(stateAfter(edge), state, NEAR.indent, y, false);
    box.setAttribute("role", "button");
    box.addEventListener("click", () => take(edge));
    return [svg("path", { class: "way", d: `M18 ${top + NEAR.box}V${y + NEAR.box / 2}H${NEAR.indent}` }), edgeLabel(edge, y - 10), box];
  });
  const height = top + NEAR.row * after.length + NEAR.box + 26;
  const more = all.length > after.length && svg("text", { x: NEAR.indent, y: height - 12 }, `and ${counted(all.length - after.length, "other step")}`);
  const tip = svg("marker", { id: "tip", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z", fill: "#59636e" }));
  const size = { width: NEAR.width, height, viewBox: `0 0 ${NEAR.width} ${height}`, style: `min-width: ${0.8 * NEAR.width}px` };
  return svg("svg", { id: "neighbourhood", class: "drawn", ...size }, tip, earlier, later, stateBox(state, state, 6, top, true), more);
}
