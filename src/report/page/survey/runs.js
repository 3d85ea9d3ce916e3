// The list of runs, a page at a time, and one run with its counterexample.

const RUNS_A_PAGE = 100;

/** @param {number[]} runs */
function runList(runs) {
  const [sort, isReversed] = [columnsByName.get(settings().get("sort") ?? ""), settings().has("reverse")];
  const extra = [...settings().keys()].filter((key) => key.startsWith("show.")).flatMap((key) => columnsByName.get(key.slice(5)) ?? []);
  const factors = data.columns.filter((column) => column.role === "factor" && varies(column, runs));
  const named = (/** @type {string[]} */ names) => names.map(own).filter((column) => column.values.length > 1);
  const columns = [...new Set([...named(["run", "case"]), ...factors, ...named(["verdict", "reason", "ok", "warnings", "cluster", "states", "seconds"]), ...extra])];
  const sorted = sort ? runs.toSorted((a, b) => (indexIn(sort, a) - indexIn(sort, b)) * (isReversed ? -1 : 1)) : runs;
  const pages = Math.max(1, Math.ceil(runs.length / RUNS_A_PAGE));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(settings().get("page"))) || 1));
  const headings = columns.map((column) => {
    const address = link({ sort: column.name, reverse: column === sort && !isReversed ? "" : null });
    return html("a", { href: address }, column.name, column === sort && (isReversed ? " ▼" : " ▲"));
  });
  const cell = (/** @type {Column} */ column, /** @type {number} */ run) => {
    const value = valueIn(column, run);
    if (column === own("run")) return html("td", {}, html("a", { href: link({ run: value, page }) }, value));
    return html("td", column === own("verdict") ? { class: value } : {}, value);
  };
  const shown = sorted.slice((page - 1) * RUNS_A_PAGE, page * RUNS_A_PAGE);
  const turn = (/** @type {string} */ text, /** @type {number} */ to) => to >= 1 && to <= pages && html("a", { href: link({ page: to }) }, text);
  const onlyFailed = html("a", { href: link({ [`is.${own("verdict").name}`]: "fail" }) }, "Only failed runs");
  const controls = [columnChoice("Add a column", "", (name) => link({ [`show.${name}`]: "", page })), varies(own("verdict"), runs) && onlyFailed];
  return [
    html("h2", {}, "Runs"),
    html("p", { class: "spaced" }, controls, pages > 1 && html("span", {}, `Page ${page} of ${pages}`), turn("Previous", page - 1), turn("Next", page + 1)),
    table(headings, shown.map((run) => html("tr", {}, columns.map((column) => cell(column, run)))), { id: "runs" }),
  ];
}

/** @param {number} run */
function counterexample(run) {
  const path = data.paths.find(([owner]) => owner === run);
  const command = html("code", {}, `${data.replay} ${valueIn(own("run"), run)}`);
  if (!path) return [valueIn(own("steps"), run) && html("p", { class: "warning" }, "This page has no room for its steps. They are shown by ", command)];
  const [, omitted, taken, cycleStart, blocked, end, failed] = path;
  const steps = [...taken, ...blocked].map((index) => data.steps[index]);
  const kinds = steps.map(([, , , , isAdvice], index) => (index === failed || index >= taken.length ? "fault" : isAdvice ? "advice" : "step"));
  const numbers = steps.map((_, index) => (index < taken.length ? String(omitted + index + 1) : "blocked"));
  const lines = steps.map(([pid, process, place, text, , effects], index) =>
    row([numbers[index], `${process}[${pid}]`, place, text, effects], { class: kinds[index] }),
  );
  const cycle = cycleStart === taken.length ? "The last state repeats for ever." : `The steps from ${omitted + (cycleStart ?? 0) + 1} on repeat for ever.`;
  return [
    html("h2", {}, "Counterexample"),
    html("p", {}, omitted > 0 && `The first ${omitted} steps are left out. `, cycleStart !== null && `${cycle} `, "Yellow is advice. For plain Spin: ", command),
    table(["Step", "Process", "Place", "Statement", "Effect"], lines, { class: "code", id: "steps" }),
    data.ends[end] && html("p", { class: "code" }, `At the end: ${data.ends[end]}`),
    html("h2", {}, "Chart"),
    chart(steps, kinds, numbers, cycleStart),
  ];
}

/** @param {number} run */
function runPage(run) {
  const facts = (/** @type {string} */ role) => {
    const columns = data.columns.filter((column) => column.role === role && valueIn(column, run));
    return html("p", { class: "spaced" }, columns.flatMap((column) => [html("span", {}, html("span", { class: "quiet" }, `${column.name} `), valueIn(column, run)), " "]));
  };
  const [verdict, place, message] = ["verdict", "place", "message"].map((name) => valueIn(own(name), run));
  return [
    html("h2", {}, `Run ${valueIn(own("run"), run)}: `, html("span", { class: verdict }, verdict)),
    message && html("p", { id: "message" }, html("code", {}, place && `${place}: `, message)),
    facts("factor"),
    html("details", {}, html("summary", {}, "All figures"), facts("result")),
    ...counterexample(run),
  ];
}
