// The runs, and the part of them that the address asks for. `survey/html.rs` writes the data.

/** @typedef {{name: string, role: string, values: string[], lookup: number[], cells: number}} Column */
/** @typedef {{runs: number, fail: number}} Side */
/** @typedef {{factor: string, operator: string, value: string, right: number, holds: Side, otherwise: Side}} Test */
/** @typedef {{cluster: number} | {height: number | null, branches: Tree[]}} Tree */
/**
 * @typedef {object} Cluster
 * @property {number} cluster
 * @property {number} size
 * @property {number} representative
 * @property {string} title
 * @property {string[]} events
 * @property {{message: string, count: number}[]} messages
 * @property {Record<string, string>} shared
 */
/**
 * @type {{
 *   title: string, replay: string, warnings: string[], standings: string[], axes: (string | null)[], tests: Test[],
 *   clustering: {basis: string, distinct: number, height: number, tree: Tree | null, clusters: Cluster[]},
 *   columns: Column[], cells: number[][], library: Library, paths: [run: number, path: Run][],
 *   notes: {run: number, notes: number[], diff: number | null}[], texts: string[],
 * }}
 */
const data = pageData();

const SETTINGS = ["view", "run", "page", "sort", "reverse", "rows", "columns", ...VIEWER_SETTINGS];
/** A picker waits this long after a key, as the next may choose another column. */
const TYPING_PAUSE = 900;
const columnsByName = new Map(data.columns.map((column) => [column.name, column]));
const allRuns = data.cells[0].map((_, run) => run);

/**
 * One of the columns that every run has. A factor of the user's may have taken its plain name.
 * @param {string} name
 */
function own(name) {
  return columnsByName.get(`run.${name}`) ?? columnsByName.get(name) ?? data.columns[0];
}

/**
 * @param {Column} column
 * @param {number} run
 */
function indexIn(column, run) {
  return column.lookup[data.cells[column.cells][run]];
}

/**
 * @param {Column} column
 * @param {number} run
 */
function valueIn(column, run) {
  return column.values[indexIn(column, run)];
}

/**
 * @param {Column} column
 * @param {number[]} runs
 */
function varies(column, runs) {
  return runs.some((run) => indexIn(column, run) !== indexIn(column, runs[0]));
}

/** What is shown stands in the address, so that going back and sharing a link work. */
function settings() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @typedef {[column: string, operator: string, value: string]} Filter */

/** @returns {Filter[]} */
function filters() {
  return [...settings()].flatMap(([key, value]) => {
    const [, operator, name] = /^(is|not)\.(.*)$/s.exec(key) ?? [];
    return columnsByName.has(name) ? [/** @type {Filter} */ ([name, operator, value])] : [];
  });
}

/**
 * The present address with some settings changed, or removed by `null`.
 * @param {Record<string, string | number | null>} changes
 */
function link(changes) {
  const next = settings();
  for (const [key, value] of Object.entries({ ...Object.fromEntries(["page", "run", ...VIEWER_SETTINGS].map((key) => [key, null])), ...changes })) {
    if (value === null) next.delete(key);
    else next.set(key, String(value));
  }
  return `#${next}`;
}

function chosenRuns() {
  return filters().reduce((runs, [name, operator, value]) => {
    const column = columnsByName.get(name) ?? data.columns[0];
    const index = column.values.indexOf(value);
    return runs.filter((run) => (indexIn(column, run) === index) === (operator === "is"));
  }, allRuns);
}

/** What the address asks for that these runs do not have. Each has its key there. */
function mistakes() {
  /** @type {[key: string, message: string][]} */
  const found = [];
  for (const [key, value] of settings()) {
    const [, operator, named] = /^(is|not|show)\.(.*)$/s.exec(key) ?? [];
    const name = named ?? (["sort", "rows", "columns"].includes(key) && value ? value : undefined);
    const column = name === undefined ? undefined : columnsByName.get(name);
    if (name !== undefined && !column) found.push([key, `the runs have no factor \`${name}\``]);
    else if (column && operator && operator !== "show" && !column.values.includes(value)) found.push([key, `no run has \`${value}\` as its \`${name}\``]);
    else if (key === "run" && (!value || !own("run").values.includes(value))) found.push([key, `there is no run ${value} any more`]);
    else if (key === "view" && value !== "runs") found.push([key, `there is no view \`${value}\``]);
    else if (!operator && !SETTINGS.includes(key)) found.push([key, `\`${key}\` is no setting of this page`]);
  }
  return found;
}

/**
 * How many runs have each value of a column, by default each standing.
 * @param {number[]} runs
 * @returns {Record<string, number>}
 */
function tally(runs, column = own("standing")) {
  const counts = column.values.map(() => 0);
  for (const run of runs) counts[indexIn(column, run)]++;
  return Object.fromEntries(data.standings.map((word) => [word, counts[column.values.indexOf(word)] ?? 0]));
}

/**
 * The class that gives a standing its colour.
 * @param {string} standing
 */
function colourOf(standing) {
  return standing.replaceAll(" ", "-");
}

/**
 * A choice among the columns, which goes to the address that `target` makes of it.
 * @param {string} label
 * @param {string} chosen
 * @param {(name: string) => string} target
 */
function columnChoice(label, chosen, target) {
  const groups = [["factor", "Factors"], ["part", "Of one object"], ["result", "Results"]].map(([role, label]) => {
    const columns = data.columns.filter((column) => column.role === role && column.values.length > 1);
    return columns.length > 0 && html("optgroup", { label }, columns.map(({ name }) => html("option", { value: name }, name)));
  });
  const select = html("select", { id: label.toLowerCase().replaceAll(" ", "-"), "aria-label": label }, html("option", { value: "" }, "none"), groups);
  select.value = chosen;
  let [lastKey, timer] = [-Infinity, 0];
  const commit = () => {
    clearTimeout(timer);
    if (select.isConnected && select.value !== chosen) location.hash = target(select.value);
  };
  const wait = () => {
    clearTimeout(timer);
    timer = setTimeout(commit, TYPING_PAUSE);
  };
  select.addEventListener("keydown", ({ key }) => {
    const isDone = key === "Enter" || key === "Tab";
    lastKey = isDone ? -Infinity : performance.now();
    if (isDone) commit();
    else wait();
  });
  select.addEventListener("change", () => (performance.now() - lastKey < TYPING_PAUSE ? wait() : commit()));
  return html("label", {}, `${label} `, select);
}
