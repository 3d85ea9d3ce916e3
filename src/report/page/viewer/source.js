// The file that a step is from, at its line.

const SOURCE_HEIGHT = 18;

/** @param {Library} library */
function sourcePane(library) {
  /** @type {Map<number, string[]>} */
  const linesByFile = new Map();
  let [file, line] = [0, 0];
  const caption = html("h3");
  const lines = scroller("source", SOURCE_HEIGHT, (first, count) =>
    linesOf(file).slice(first, first + count).map((text, index) => {
      const number = first + index + 1;
      return html("div", { class: number === line ? "line current" : "line" }, html("span", {}, number), html("span", {}, text));
    }),
  );

  /** @param {number} index */
  function linesOf(index) {
    let own = linesByFile.get(index);
    if (!own) {
      const { text, known } = library.files[index] ?? { text: "", known: {} };
      const last = Number(Object.keys(known).at(-1) ?? 0);
      own = text?.split(/\r\n|\r|\n/) ?? Array.from({ length: last }, (_, offset) => known[offset + 1] ?? "");
      linesByFile.set(index, own);
    }
    return own;
  }

  lines.element.setAttribute("aria-label", "Source");
  return {
    element: html("div", {}, caption, lines.element),
    /** @param {{file: number, line: number, text: string}} step */
    show(step) {
      ({ file, line } = step);
      const { name, text } = library.files[file];
      const gap = " has changed or was not found, so only the statements of the steps are shown";
      caption.replaceChildren(name, text === null ? html("span", { class: "quiet" }, gap) : "");
      if (text === null) linesOf(file)[line - 1] = step.text;
      lines.resize(linesOf(file).length);
      lines.reveal(line - 1);
    },
  };
}
