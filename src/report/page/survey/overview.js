// The coloured table of two factors, and the tests that tell failing runs from passing ones.

const MOST_ROWS = 200;
const MOST_COLUMNS = 40;

/**
 * @param {number[]} runs
 * @param {string} address
 */
function overviewCell(runs, address) {
  const counts = tally(runs);
  const present = data.standings.filter((standing) => counts[standing] > 0 && standing !== "pass");
  const notes = present.filter((standing) => standing !== "fail").map((standing) => html("small", {}, `${counts[standing]} ${standing}`));
  // Green is only for a cell in which every run passes, and is meant to.
  const style = counts.fail > 0 ? `background: color-mix(in srgb, var(--fault-line) ${(35 * counts.fail) / runs.length}%, var(--fail))` : "";
  const failed = tally(runs, own("verdict")).fail;
  return html("td", { class: colourOf(present[0] ?? "pass"), style }, html("a", { href: address }, `${failed}/${runs.length}`, notes));
}

/** @param {number[]} runs */
function overview(runs) {
  const names = ["rows", "columns"].map((axis, place) => settings().get(axis) ?? data.axes[place] ?? "");
  const axes = names.map((name) => columnsByName.get(name));
  /** @type {Map<string, number[]>} */
  const cells = new Map();
  /** @type {Set<number>[]} */
  const used = [new Set(), new Set()];
  for (const run of runs) {
    const indices = axes.map((axis) => (axis ? indexIn(axis, run) : 0));
    indices.forEach((index, place) => used[place].add(index));
    const cell = cells.get(String(indices));
    if (cell) cell.push(run);
    else cells.set(String(indices), [run]);
  }
  const [down, across] = used.map((indices, place) => [...indices].sort((a, b) => a - b).slice(0, [MOST_ROWS, MOST_COLUMNS][place]));
  const label = (/** @type {Column | undefined} */ axis, /** @type {number} */ index) =>
    axis ? `${axis.name}=${axis.values[index] || "-"}` : "";
  const lines = down.map((index) => {
    const line = across.map((other) => {
      const cell = cells.get(String([index, other]));
      const picks = axes.flatMap((axis, place) => (axis ? [[`is.${axis.name}`, axis.values[[index, other][place]]]] : []));
      return cell ? overviewCell(cell, link({ ...Object.fromEntries(picks), view: "runs" })) : html("td");
    });
    return html("tr", {}, html("th", {}, label(axes[0], index)), line);
  });
  const isCut = down.length < used[0].size || across.length < used[1].size;
  return [
    html("h2", {}, "Failed runs of all"),
    html("p", { class: "controls" }, ["Rows", "Columns"].map((axis, place) => columnChoice(axis, names[place], (name) => link({ [axis.toLowerCase()]: name })))),
    isCut && html("p", { class: "warning" }, `Only the first ${MOST_ROWS} rows and ${MOST_COLUMNS} columns are shown.`),
    table(["", ...across.map((index) => label(axes[1], index))], lines, { class: "grid", id: "overview" }),
  ];
}

function tests() {
  const { pass, fail } = tally(allRuns, own("verdict"));
  const lines = data.tests.map(({ factor, operator, value, right, holds, otherwise }) => {
    const address = `#${new URLSearchParams({ view: "runs", [`${operator === "=" ? "is" : "not"}.${factor}`]: value })}`;
    const sides = [holds, otherwise].map((side) => `${side.fail}/${side.runs}`);
    return row([html("a", { href: address }, `${factor} ${operator} ${value || "-"}`), `${right} of ${pass + fail}`, ...sides]);
  });
  if (lines.length === 0) return [];
  return [
    html("h2", {}, "What tells failing from passing"),
    table(["Fails if", "Right for", "Failed runs if so", "Otherwise"], lines, { id: "tests" }),
    html("p", { class: "quiet" }, `The same guess for all runs is right for ${Math.max(pass, fail)}.`),
  ];
}
