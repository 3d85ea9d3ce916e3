// A counterexample as a message sequence chart: a line for each process, and time downwards.

/**
 * @param {Step[]} steps
 * @param {string[]} kinds The class of each step's box.
 * @param {string[]} numbers
 * @param {number | null} cycleStart
 */
function chart(steps, kinds, numbers, cycleStart) {
  const widthOf = (/** @type {string} */ text) => 7.3 * [...text].length + 12;
  const names = steps.map(([pid, process]) => `${process}[${pid}]`);
  const labels = steps.map(([, , , text, , effects]) => shortened(effects && effects !== text ? `${text}  [${effects}]` : text, 60));
  /** @type {Map<string, number>} The width of each process's column, and then its middle. */
  const columns = new Map();
  for (const index of [...steps.keys()].sort((a, b) => steps[a][0] - steps[b][0])) {
    columns.set(names[index], Math.max(columns.get(names[index]) ?? widthOf(names[index]), widthOf(labels[index])));
  }
  let width = 70;
  for (const [name, own] of columns) {
    columns.set(name, width + own / 2);
    width += own + 60;
  }
  const x = (/** @type {number} */ index) => columns.get(names[index]) ?? 0;
  const y = (/** @type {number} */ index) => 50 + 30 * index;
  /** @type {(middle: number, at: number, kind: string, text: string) => Element} */
  const box = (middle, at, kind, text) => {
    const frame = svg("rect", { class: kind, x: middle - widthOf(text) / 2, y: at - 10, width: widthOf(text), height: 20, rx: 4 });
    return svg("g", {}, frame, svg("text", { class: "middle", x: middle, y: at }, text));
  };
  /** @type {Map<string, number[]>} */
  const inFlight = new Map();
  const arrows = steps.flatMap(([, , , , , , message], index) => {
    if (!message) return [];
    const [isSend, key] = message;
    const sends = inFlight.get(key) ?? [];
    inFlight.set(key, sends);
    const send = isSend ? void sends.push(index) : sends.shift();
    if (send === undefined) return [];
    const edge = (/** @type {number} */ from, /** @type {number} */ to) => x(from) + (x(from) <= x(to) ? 0.5 : -0.5) * widthOf(labels[from]);
    return svg("line", { class: "message", x1: edge(send, index), y1: y(send), x2: edge(index, send), y2: y(index) });
  });
  const height = y(steps.length);
  const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z", fill: "#0969da" }));
  const cycle = cycleStart !== null && svg("rect", { class: "cycle", y: y(cycleStart) - 15, width, height: height - y(cycleStart) + 15 });
  const lives = [...columns].flatMap(([name, middle]) => [svg("path", { class: "line", d: `M${middle} 16V${height}` }), box(middle, 16, "process", name)]);
  const boxes = steps.flatMap((_, index) => [svg("text", { x: 4, y: y(index) }, numbers[index]), box(x(index), y(index), kinds[index], labels[index])]);
  return html("div", { class: "scroll" }, svg("svg", { id: "chart", width, height }, head, cycle, lives, arrows, boxes));
}
