// Shows what the address asks for.

/** @param {number[]} runs */
function heading(runs) {
  const counts = tally(runs);
  const verdicts = VERDICTS.filter((verdict) => counts[verdict] > 0).map((verdict) =>
    html("a", { class: `chip ${verdict}`, href: link({ view: "runs", [`is.${own("verdict").name}`]: verdict }) }, `${counts[verdict].toLocaleString("en")} ${verdict}`),
  );
  const chips = filters().map(([name, operator, value]) =>
    html("a", { class: "chip", title: "Remove this filter", href: link({ [`${operator}.${name}`]: null }) }, `${name} ${operator === "is" ? "=" : "!="} ${value || "-"} ×`),
  );
  const views = [
    html("a", { href: "#" }, "Start"),
    html("a", { href: link({ view: null }) }, "Overview"),
    html("a", { href: link({ view: "runs", page: settings().get("page") }) }, "Runs"),
  ];
  return [
    html("h1", {}, data.title),
    ...data.warnings.map((warning) => html("p", { class: "warning" }, warning)),
    html("nav", { class: "spaced" }, views, chips),
    html("p", { class: "spaced", id: "totals" }, html("b", {}, counted(runs.length, "run")), verdicts),
  ];
}

function content(/** @type {number[]} */ runs) {
  const id = settings().get("run");
  const index = id ? own("run").values.indexOf(id) : -1;
  const run = allRuns.find((run) => indexIn(own("run"), run) === index);
  if (run !== undefined) return runPage(run);
  if (settings().get("view") === "runs") return [...runList(runs), ...plots(runs)];
  // The tests and the clusters are about all runs.
  return [...overview(runs), ...(filters().length > 0 ? [] : [...tests(), ...clusters()]), ...plots(runs)];
}

const main = document.body.appendChild(html("main"));

function show() {
  const runs = chosenRuns();
  main.replaceChildren(html("div", {}, heading(runs), content(runs)));
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
show();
