// The panel that steps through the graph.

/** @type {number[]} The edges taken. */
let taken = [];
/** The state that is shown comes after so many of them. The viewer can go to an earlier one. */
let position = 0;
let hasLostSteps = false;
const panel = html("aside");
const viewer = runViewer(data.library, (row) => showState(row + 1));

/**
 * @param {Child | Child[]} label
 * @param {number[] | null} target The history that it leads to, if it can be used.
 * @param {Attributes} attributes
 */
function button(label, target, attributes = {}) {
  const element = html("button", attributes, label);
  element.disabled = target === null;
  element.addEventListener("click", () => go(target ?? taken));
  return element;
}

/** @param {number} edge */
function describe(edge) {
  const { name, text, place, effects, isAdvice } = stepOf(data.library, routeOf(edge).step);
  return [
    html("div", {}, html("b", {}, name), ` ${shortened(text, 200)}`),
    html("small", { class: "quiet" }, place, effects && `, ${effects} `),
    isAdvice && html("small", { class: "chip advice" }, "advice"),
    routeOf(edge).failure !== null && html("small", { class: "chip fail" }, "fails"),
  ];
}

/** @param {number[]} past */
function counterexample(past) {
  const { walk } = data;
  if (!walk) return [];
  const goesOn = sharedWithCounterexample(past) === past.length && past.length < walk.edges.length;
  const next = button("Next step", goesOn ? walk.edges.slice(0, past.length + 1) : null, { id: "next" });
  return [
    html("h2", {}, "Counterexample"),
    html("p", { id: "summary" }, withCode(walk.summary)),
    html("p", { class: "controls" }, next, button("Play to the end", walk.edges, { id: "play" })),
  ];
}

function overlaps() {
  if (!data.overlaps?.listed.length) return [];
  const buttons = data.overlaps.listed.map(({ text, edges }, index) => button(text, edges, { class: "move", id: `overlap${index}` }));
  return [html("h2", {}, "Overlapping marks"), html("p", {}, data.overlaps.summary, " Click one to go there."), html("div", { id: "overlaps" }, buttons)];
}

/** @param {number[]} past */
function stateNow(past) {
  const last = past.at(-1);
  const state = stateAfter(last);
  const [values, , , fault] = data.states[state];
  const before = new Set(last === undefined ? values : data.states[stateAfter(past.at(-2))][0]);
  const failure = last === undefined ? null : routeOf(last).failure;
  const moves = edgesFrom(state).map((edge, index) => button(describe(edge), [...past, edge], { class: "move", id: `move${index}` }));
  const processes = placesIn(state).map(({ name, at, line }, pid) =>
    row([`${name}[${pid}]`, at, line ? html("code", { title: `${line.file}:${line.line}` }, line.source) : ""]),
  );
  const variables = values.map((pair) => ({ name: data.pairs[pair][0], value: data.pairs[pair][1], isChanged: !before.has(pair) }));
  return [
    html("h2", { id: "state" }, `State ${state}`),
    failure !== null && html("p", { class: "fault fail" }, failure),
    fault && html("p", { class: "fault fail" }, fault),
    html("div", { id: "moves" }, moves, moves.length === 0 && !fault && "Nothing can move, and all is at a valid end."),
    html("h2", {}, "Processes"),
    html("table", { id: "processes" }, processes),
    html("h2", {}, "Variables"),
    variableList(variables),
  ];
}

/** @param {number} steps */
function showState(steps) {
  position = steps;
  const past = taken.slice(0, position);
  const size = html("p", { class: "quiet" }, `${counted(data.states.length, "state")}, ${counted(data.edges.length, "step")}. Click a step to take it.`);
  const lost = hasLostSteps && html("p", { class: "warning" }, "The address names steps that this graph does not have. They are left out.");
  const back = button("Back", past.length > 0 ? past.slice(0, -1) : null, { id: "back" });
  const controls = html("p", { class: "controls" }, back, button("Reset", taken.length > 0 ? [] : null, { id: "reset" }));
  const listScroll = document.getElementById("overlaps")?.scrollTop ?? 0;
  redrawn(panel, html("div", {}, html("h1", {}, data.title), size, lost, controls, counterexample(past), overlaps(), stateNow(past)), "#moves button, #back:enabled");
  document.getElementById("overlaps")?.scrollTo(0, listScroll);
  highlight(past.at(-1), (edge) => go([...past, edge]));
}

/**
 * @param {number[]} edges
 * @param {number} steps
 */
function show(edges, steps) {
  taken = edges;
  walked.hidden = taken.length === 0;
  viewer.show(runOf(taken), steps - 1);
  showState(steps);
}

/** @param {number[]} edges */
function go(edges) {
  hasLostSteps = false;
  noteWalk(edges);
  noteInAddress({ step: null });
  show(edges, edges.length);
}

function showAddress() {
  const { edges, isWhole } = notedWalk();
  const step = Number(new URLSearchParams(location.hash.slice(1)).get("step"));
  hasLostSteps = !isWhole;
  show(edges, edges[step - 1] === undefined ? edges.length : step);
}

const walked = html("section", { id: "history" }, html("h2", {}, "History"), viewer.element);
const pictures = html("section", { class: "pictures" }, pictureKey(), figures);
document.body.append(html("main", { class: "stepper" }, panel, html("div", {}, pictures, walked)));
addEventListener("hashchange", showAddress);
showAddress();
