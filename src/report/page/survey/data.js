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
/** @typedef {[pid: number, process: string, place: string, text: string, isAdvice: boolean, effects: string, message: [isSend: boolean, key: string] | null]} Step */
/** @typedef {[run: number, omitted: number, steps: number[], cycleStart: number | null, blocked: number[], end: number, failed: number | null]} Path */
/**
 * @type {{
 *   title: string, replay: string, warnings: string[], axes: (string | null)[], tests: Test[],
 *   clustering: {basis: string, distinct: number, height: number, tree: Tree | null, clusters: Cluster[]},
 *   columns: Column[], cells: number[][], paths: Path[], steps: Step[], ends: string[],
 * }}
 */
const data = pageData();

const VERDICTS = ["pass", "fail", "incomplete", "error", "missing"];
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
  for (const [key, value] of Object.entries({ page: null, run: null, ...changes })) {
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

/**
 * @param {number[]} runs
 * @returns {Record<string, number>}
 */
function tally(runs) {
  const counts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0]));
  const verdict = own("verdict");
  for (const run of runs) counts[valueIn(verdict, run)]++;
  return counts;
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
  const select = html("select", { "aria-label": label }, html("option", { value: "" }, "none"), groups);
  select.value = chosen;
  select.addEventListener("change", () => (location.hash = target(select.value)));
  return html("label", {}, `${label} `, select);
}
