// The steps of a run, one a line.

/** @typedef {{library: Library, run: Run, shown: number[], selected: number, select: (row: number) => void}} View */

const STEP_HEIGHT = 24;

/**
 * The source beside the steps has the whole name of the file.
 * @param {string} place
 */
function withoutFolders(place) {
  return place.slice(place.lastIndexOf("/") + 1);
}

/** @param {View} view */
function stepList(view) {
  const { library } = view;
  const list = scroller("steps", STEP_HEIGHT, (first, count) => view.shown.slice(first, first + count).map(line));

  /** @param {number} row */
  function line(row) {
    const { number, name, place, text, effects, kind, isInCycle } = rowOf(library, view.run, row);
    const cells = [number, name, withoutFolders(place), text, effects].map((cell) => html("span", {}, cell));
    const attributes = { class: `line ${kind}${isInCycle ? " cycle" : ""}`, role: "option", "aria-selected": String(row === view.selected) };
    const element = html("div", { ...attributes, title: `${place}: ${text}` }, cells);
    element.addEventListener("click", () => view.select(row));
    return element;
  }

  /** The columns are as wide as the whole run needs, so that they stay while it scrolls. */
  function fitColumns() {
    const statements = statementsIn(library, view.run);
    /** @type {(length: (statement: Library["statements"][number]) => number, most: number) => string} */
    const width = (length, most) => `${Math.min(most, statements.reduce((widest, own) => Math.max(widest, length(own)), 1))}ch`;
    const numbers = view.run.blocked.length > 0 ? "blocked" : String(view.run.omitted + view.run.steps.length);
    const columns = {
      "--number": `${numbers.length}ch`,
      "--process": width(([process]) => library.processes[process][1].length, 24),
      "--place": width(([, file, line]) => withoutFolders(`${library.files[file].name}:${line}`).length, 24),
      "--text": width(([, , , text]) => text.length, 40),
    };
    for (const [name, value] of Object.entries(columns)) list.element.style.setProperty(name, value);
  }

  list.element.setAttribute("role", "listbox");
  list.element.setAttribute("aria-label", "Steps");
  return { ...list, fitColumns };
}
