// The list of runs, a page at a time, and one run with its counterexample.

const RUNS_A_PAGE = 100;

/** @param {number} run */
function verdictText(run) {
  const [verdict, standing] = [valueIn(own("verdict"), run), valueIn(own("standing"), run)];
  return verdict === standing ? verdict : `${verdict} (${standing})`;
}

/** @param {number[]} runs */
function runList(runs) {
  const [sort, isReversed] = [columnsByName.get(settings().get("sort") ?? ""), settings().has("reverse")];
  const extra = [...settings().keys()].filter((key) => key.startsWith("show.")).flatMap((key) => columnsByName.get(key.slice(5)) ?? []);
  const factors = data.columns.filter((column) => column.role === "factor" && varies(column, runs));
  const named = (/** @type {string[]} */ names) => names.map(own).filter((column) => column.values.length > 1);
  const columns = [...new Set([...named(["run", "case"]), ...factors, ...named(["verdict", "reason", "ok", "warnings", "cluster", "states", "seconds"]), ...extra])];
  const ascending = sort ? runs.toSorted((a, b) => indexIn(sort, a) - indexIn(sort, b)) : runs;
  // As with `--reverse`, the whole list is turned round, its ties too.
  const sorted = isReversed ? ascending.toReversed() : ascending;
  const pages = Math.max(1, Math.ceil(runs.length / RUNS_A_PAGE));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(settings().get("page"))) || 1));
  const headings = columns.map((column) => {
    const address = link({ sort: column.name, reverse: column === sort && !isReversed ? "" : null });
    return html("a", { href: address, id: `sort-${column.name}` }, column.name, column === sort && (isReversed ? " ▼" : " ▲"));
  });
  const cell = (/** @type {Column} */ column, /** @type {number} */ run) => {
    const value = valueIn(column, run);
    if (column === own("run")) return html("td", {}, html("a", { href: link({ run: value, page }) }, value));
    if (column !== own("verdict")) return html("td", {}, value);
    return html("td", { class: colourOf(valueIn(own("standing"), run)) }, verdictText(run));
  };
  const shown = sorted.slice((page - 1) * RUNS_A_PAGE, page * RUNS_A_PAGE);
  const turn = (/** @type {string} */ text, /** @type {number} */ to) => to >= 1 && to <= pages && html("a", { href: link({ page: to }), id: `${text.toLowerCase()}-page` }, text);
  const onlyFailed = html("a", { href: link({ [`is.${own("verdict").name}`]: "fail" }) }, "Only failed runs");
  const controls = [columnChoice("Add a column", "", (name) => link({ [`show.${name}`]: "", page })), varies(own("verdict"), runs) && onlyFailed];
  return [
    html("h2", {}, "Runs"),
    html("p", { class: "controls" }, controls, pages > 1 && html("span", {}, `Page ${page} of ${pages}`), turn("Previous", page - 1), turn("Next", page + 1)),
    table(headings, shown.map((run) => html("tr", {}, columns.map((column) => cell(column, run)))), { id: "runs" }),
  ];
}

/** @param {number} run */
function pathOf(run) {
  return data.paths.find(([owner]) => owner === run)?.[1];
}

const viewer = runViewer(data.library);

/** @param {number} run */
function counterexample(run) {
  const command = html("code", {}, `${data.replay} ${valueIn(own("run"), run)}`);
  if (!pathOf(run)) return [valueIn(own("steps"), run) && html("p", { class: "warning" }, "This page has no room for its steps. They are shown by ", command)];
  return [html("h2", {}, "Counterexample"), viewer.element, html("p", {}, "For all steps and variables, and for plain Spin: ", command)];
}

/** @param {string} text */
function diffLines(text) {
  const kindOf = (/** @type {string} */ line) => (/^\s*\+(?!\+\+)/.test(line) ? "added" : /^\s*-(?!--)/.test(line) ? "removed" : "");
  return html("pre", { id: "diff" }, text.trimEnd().split("\n").map((line) => html("div", { class: kindOf(line) }, line)));
}

/** @param {number} run */
function runPage(run) {
  const facts = (/** @type {string} */ role) => {
    const columns = data.columns.filter((column) => column.role === role && valueIn(column, run));
    return html("p", { class: "controls" }, columns.map((column) => html("span", {}, html("span", { class: "quiet" }, `${column.name} `), valueIn(column, run))));
  };
  const [standing, place, message, statement, warnings] = ["standing", "place", "message", "statement", "warnings"].map((name) => valueIn(own(name), run));
  const { notes, diff } = data.notes.find((own) => own.run === run) ?? { notes: [], diff: null };
  const remarks = [warnings, ...notes.map((note) => data.texts[note])].filter(Boolean);
  return [
    html("h2", {}, `Run ${valueIn(own("run"), run)}: `, html("span", { class: `chip ${colourOf(standing)}` }, verdictText(run))),
    message && html("p", { id: "message" }, html("code", {}, place && `${place}: `, message)),
    !pathOf(run) && statement && html("pre", {}, statement),
    remarks.length > 0 && html("ul", { id: "notes" }, remarks.map((remark) => html("li", {}, withCode(remark)))),
    diff !== null && diffLines(data.texts[diff]),
    facts("factor"),
    html("details", {}, html("summary", {}, "All figures"), facts("result")),
    ...counterexample(run),
  ];
}
