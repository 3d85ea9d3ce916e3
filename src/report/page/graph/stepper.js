// The panel that steps through the graph.

const HISTORY_SHOWN = 200;

/** @type {number[]} The edges taken. */
let taken = [];
const panel = html("aside");

/**
 * @param {Child | Child[]} label
 * @param {number[] | null} target The history that it leads to, if it can be used.
 * @param {Attributes} attributes
 */
function button(label, target, attributes = {}) {
  const element = html("button", attributes, label);
  element.disabled = target === null;
  element.addEventListener("click", () => show(target ?? taken, attributes.id));
  return element;
}

/** @param {number} edge */
function describe(edge) {
  const { lines, transitions, output, failure } = routeOf(edge);
  const statements = transitions.map((transition) => data.statements[transition]);
  return [
    ...lines.map(([process, text]) => html("div", {}, html("b", {}, process), ` ${shortened(text, 200)}`)),
    html("small", { class: "quiet" }, `${statements[0].file}:${statements[0].line}`, output && `, prints ${JSON.stringify(output.trim())}`),
    statements.some(({ advice }) => advice) && html("small", { class: "chip incomplete" }, "advice"),
    failure !== null && html("small", { class: "chip fail" }, "fails"),
  ];
}

function counterexample() {
  const { walk } = data;
  if (!walk) return [];
  const isOnIt = taken.length <= walk.edges.length && taken.every((edge, index) => edge === walk.edges[index]);
  const next = isOnIt && taken.length < walk.edges.length ? walk.edges.slice(0, taken.length + 1) : null;
  const cycle = walk.cycle_start !== null && ` From step ${walk.cycle_start + 1} on, it repeats for ever.`;
  return [
    html("h2", {}, "Counterexample"),
    html("p", {}, `${walk.title}, in ${counted(walk.edges.length, "step")}.`, cycle),
    html("p", { class: "spaced" }, button("Next step", next, { id: "next" }), button("Play to the end", walk.edges, { id: "play" })),
  ];
}

function stateNow() {
  const last = taken.at(-1);
  const state = stateAfter(last);
  const [values, , , fault] = data.states[state];
  const before = new Set(last === undefined ? values : data.states[stateAfter(taken.at(-2))][0]);
  const failure = last === undefined ? null : routeOf(last).failure;
  const steps = edgesFrom(state).map((edge) => button(describe(edge), [...taken, edge], { class: "step", id: `step${edge}` }));
  const processes = placesIn(state).map(({ name, at, line }, pid) =>
    row([`${name}[${pid}]`, at, line ? html("code", { title: `${line.file}:${line.line}` }, line.source) : ""]),
  );
  const variables = values.map((pair) => html("span", before.has(pair) ? {} : { class: "changed" }, data.pairs[pair].join(" = ")));
  return [
    html("h2", { id: "state" }, `State ${state}`),
    failure !== null && html("p", { class: "fault fail" }, `assertion violated ${failure}`),
    fault && html("p", { class: "fault fail" }, fault),
    html("div", { id: "steps" }, steps, steps.length === 0 && !fault && "Nothing can move, and all is at a valid end."),
    html("h2", {}, "Processes"),
    html("table", { id: "processes" }, processes),
    variables.length > 0 && html("h2", {}, "Variables"),
    html("div", { id: "variables", class: "code" }, variables),
  ];
}

/**
 * @param {number[]} history
 * @param {string | number} [focused] The id of the button that keeps the keyboard.
 */
function show(history, focused) {
  taken = history;
  const first = Math.max(0, taken.length - HISTORY_SHOWN);
  const earlier = taken.slice(first).map((edge) => html("li", {}, describe(edge)));
  const back = taken.length > 0 ? taken.slice(0, -1) : null;
  const controls = html("p", { class: "spaced" }, button("Back", back, { id: "back" }), button("Reset", back && [], { id: "reset" }));
  const size = html("p", { class: "quiet" }, `${counted(data.states.length, "state")}, ${counted(data.edges.length, "step")}. Click a step to take it.`);
  const past = earlier.length > 0 ? [html("h2", {}, "History"), html("ol", { id: "history", start: first + 1 }, earlier)] : [];
  panel.replaceChildren(html("div", {}, html("h1", {}, data.title), size, controls, counterexample(), stateNow(), past));
  (document.getElementById(String(focused)) ?? panel.querySelector("button.step"))?.focus({ preventScroll: true });
  highlight(taken.at(-1));
}

const legend = "Red is the current state and the last step. Dashed is advice. An octagon is a deadlock, and a double frame a valid end.";
document.body.append(html("main", { class: "stepper" }, panel, html("section", {}, html("p", { class: "quiet" }, legend), figures)));
show([]);
