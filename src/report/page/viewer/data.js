// The steps of runs. `viewer.rs` writes the data.

/** @typedef {[name: number, value: string | null][]} Writes */
/**
 * @typedef {object} Library
 * @property {{name: string, text: string | null, known: Record<string, string>}[]} files
 * @property {[pid: number, name: string][]} processes
 * @property {string[]} names
 * @property {[process: number, file: number, line: number, text: string, isAdvice: boolean][]} statements
 * @property {[statement: number, effects: string, writes: Writes][]} steps
 */
/**
 * @typedef {object} Run
 * @property {number} omitted So many steps come before the first.
 * @property {number[]} steps
 * @property {number[]} blocked
 * @property {number | null} cycle_start
 * @property {number | null} failed
 * @property {[send: number, receive: number][]} arrows
 * @property {{text: string, step: number | null}[]} remarks
 * @property {Writes | null} initial
 * @property {string} end
 */

/**
 * One step of the library.
 * @param {Library} library
 * @param {number} step
 */
function stepOf(library, step) {
  const [statement, effects] = library.steps[step];
  const [process, file, line, text, isAdvice] = library.statements[statement];
  const place = `${library.files[file].name}:${line}`;
  return { process, name: library.processes[process][1], file, line, place, text, isAdvice, effects };
}

/**
 * A row is a step of a run, or after those a process that is blocked.
 * @param {Run} run
 * @param {number} row
 */
function stepInRow(run, row) {
  return run.steps[row] ?? run.blocked[row - run.steps.length];
}

/**
 * @param {Library} library
 * @param {Run} run
 * @param {number} row
 */
function rowOf(library, run, row) {
  const step = stepOf(library, stepInRow(run, row));
  const isBlocked = row >= run.steps.length;
  const kind = isBlocked || row === run.failed ? "fault" : step.isAdvice ? "advice" : "step";
  const isInCycle = run.cycle_start !== null && row >= run.cycle_start;
  return { ...step, number: isBlocked ? "blocked" : String(run.omitted + row + 1), kind, isInCycle };
}

/**
 * The statements that a run has, each once.
 * @param {Library} library
 * @param {Run} run
 */
function statementsIn(library, run) {
  const statements = new Set();
  for (const steps of [run.steps, run.blocked]) {
    for (const step of steps) statements.add(library.steps[step][0]);
  }
  return [...statements].map((statement) => library.statements[statement]);
}

/**
 * The place of a row among the sorted rows that are shown, or that of the first after it.
 * @param {number[]} shown
 * @param {number} row
 */
function placeAmong(shown, row) {
  let [low, high] = [0, shown.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (shown[middle] < row) low = middle + 1;
    else high = middle;
  }
  return low;
}
