// The variables after a step. Those that it has changed stand out.

/** @typedef {{name: string, value: string, isChanged: boolean}} Variable */

/** In a larger state, the changed variables come first, as they would be hard to find. */
const VARIABLES_IN_ORDER = 40;
const MOST_VARIABLES = 2000;

/** @param {Variable[]} variables */
function variableList(variables) {
  const ordered = variables.length > VARIABLES_IN_ORDER ? variables.toSorted((a, b) => Number(b.isChanged) - Number(a.isChanged)) : variables;
  const shown = ordered.slice(0, MOST_VARIABLES).map(({ name, value, isChanged }) => html("span", isChanged ? { class: "changed" } : {}, `${name} = ${value}`));
  const more = variables.length > shown.length && html("span", { class: "quiet" }, `and ${variables.length - shown.length} more`);
  return html("div", { id: "variables", class: "code" }, shown, more, variables.length === 0 && html("span", { class: "quiet" }, "none"));
}

/**
 * @param {Library} library
 * @param {Run} run
 * @param {number} row
 * @returns {Variable[]}
 */
function variablesAfter(library, run, row) {
  const values = new Map(run.initial);
  for (let index = 0; index <= row && index < run.steps.length; index++) {
    for (const [name, value] of library.steps[run.steps[index]][2]) values.set(name, value);
  }
  const changed = new Map(library.steps[run.steps[row]]?.[2]);
  return [...values].flatMap(([name, value]) => (value === null ? [] : { name: library.names[name], value, isChanged: changed.has(name) }));
}
