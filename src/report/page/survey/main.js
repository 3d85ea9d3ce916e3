// Shows what the address asks for.

/** @param {number[]} runs */
function totals(runs) {
  const counts = tally(runs);
  const standings = data.standings.filter((standing) => counts[standing] > 0).map((standing) => {
    const address = link({ view: "runs", [`is.${own("standing").name}`]: standing });
    return html("a", { class: `chip ${colourOf(standing)}`, href: address, id: `only-${colourOf(standing)}` }, `${counts[standing].toLocaleString("en")} ${standing}`);
  });
  return html("p", { class: "controls", id: "totals" }, html("b", {}, counted(runs.length, "run")), standings);
}

function heading() {
  const chips = filters().map(([name, operator, value]) =>
    html("a", { class: "chip", title: "Remove this filter", href: link({ [`${operator}.${name}`]: null }) }, `${name} ${operator === "is" ? "=" : "!="} ${value || "-"} ×`),
  );
  const views = [
    html("a", { href: "#", id: "to-start" }, "Start"),
    html("a", { href: link({ view: null }), id: "to-overview" }, "Overview"),
    html("a", { href: link({ view: "runs", page: settings().get("page") }), id: "to-runs" }, "Runs"),
  ];
  return [html("h1", {}, data.title), ...data.warnings.map((warning) => html("p", { class: "warning" }, withCode(warning))), html("nav", { class: "controls" }, views, chips)];
}

function chosenRun() {
  const index = own("run").values.indexOf(settings().get("run") ?? "");
  return index > 0 ? allRuns.find((run) => indexIn(own("run"), run) === index) : undefined;
}

/** An address that cannot be followed shows nothing else in its place. */
function content() {
  const wrong = mistakes();
  if (wrong.length > 0) {
    const without = link(Object.fromEntries(wrong.map(([key]) => [key, null])));
    return [html("p", { class: "warning", id: "mistake" }, withCode(`This link cannot be followed: ${wrong.map(([, message]) => message).join("; ")}. `), html("a", { href: without }, "Go on without that"))];
  }
  const [runs, run] = [chosenRuns(), chosenRun()];
  if (run !== undefined) return [totals(runs), ...runPage(run)];
  if (settings().get("view") === "runs") return [totals(runs), ...runList(runs), ...plots(runs)];
  // The tests and the clusters are about all runs.
  return [totals(runs), ...overview(runs), ...(filters().length > 0 ? [] : [...tests(), ...clusters()]), ...plots(runs)];
}

const main = document.body.appendChild(html("main"));
/** @type {Map<number, number>} How far each entry of the browser's history was scrolled. */
const scrolled = new Map();
let entry = 0;
let view = "";

/** Going back gives the place at which a view was left. Another order or page of the same view stays in place. */
function show() {
  scrolled.set(entry, scrollY);
  entry = history.state?.entry ?? Math.random();
  history.replaceState({ entry }, "");
  const [earlierView, earlierPlace] = [view, scrollY];
  view = ["view", "run"].map((key) => settings().get(key)).join(" ");

  redrawn(main, html("div", {}, heading(), content()), "nav a");
  const path = pathOf(chosenRun() ?? -1);
  if (path && viewer.element.isConnected) viewer.show(path);
  scrollTo(0, scrolled.get(entry) ?? (view === earlierView ? earlierPlace : 0));
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
show();
