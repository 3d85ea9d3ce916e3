// A run as a message sequence chart: a line for each process, and time downwards.

const CHART = { row: 30, heading: 34, character: 7.3, left: 70, gap: 50, longestLabel: 40 };

/** @param {View} view */
function chart(view) {
  const { library } = view;
  const picture = scroller("chart", CHART.row, draw, CHART.heading);
  /** @type {Map<number, number>} The middle of the column of each process. */
  let middles = new Map();
  /** @type {Map<number, [number, number]>} The message that each row sends or receives. */
  let arrows = new Map();
  let width = 0;

  const widthOf = (/** @type {string} */ text) => CHART.character * [...text].length + 12;
  const label = (/** @type {string} */ text) => shortened(text, CHART.longestLabel);

  function fitColumns() {
    /** @type {Map<number, number>} */
    const widths = new Map();
    for (const [process, , , text] of statementsIn(library, view.run)) {
      widths.set(process, Math.max(widths.get(process) ?? widthOf(library.processes[process][1]), widthOf(label(text))));
    }
    middles = new Map();
    width = CHART.left;
    for (const [process, own] of [...widths].sort(([a], [b]) => library.processes[a][0] - library.processes[b][0])) {
      middles.set(process, width + own / 2);
      width += own + CHART.gap;
    }
    arrows = new Map(view.run.arrows.flatMap((arrow) => arrow.map((row) => [row, arrow])));
  }

  /** @type {(x: number, y: number, kind: string, text: string) => Element} */
  function box(x, y, kind, text) {
    const frame = svg("rect", { class: kind, x: x - widthOf(text) / 2, y: y - 10, width: widthOf(text), height: 20, rx: 4 });
    return svg("g", {}, frame, svg("text", { class: "middle", x, y }, text));
  }

  /** @type {(first: number, count: number) => Element[]} */
  function draw(first, count) {
    const rows = view.shown.slice(first, first + count);
    const height = CHART.heading + CHART.row * (count + 1);
    const yOf = (/** @type {number} */ row) => CHART.heading + CHART.row * (placeAmong(view.shown, row) - first + 0.5);
    const xOf = (/** @type {number} */ row) => middles.get(rowOf(library, view.run, row).process) ?? 0;
    /** @type {(row: number, other: number) => number} The side of a box that faces another. */
    const side = (row, other) => xOf(row) + (xOf(row) <= xOf(other) ? 0.5 : -0.5) * widthOf(label(rowOf(library, view.run, row).text));
    const isShown = (/** @type {number} */ row) => view.shown[placeAmong(view.shown, row)] === row;

    const messages = [...new Set(rows.flatMap((row) => (arrows.has(row) ? [arrows.get(row) ?? [row, row]] : [])))]
      .filter((ends) => ends.every(isShown))
      .map(([send, receive]) => svg("line", { class: "message", x1: side(send, receive), y1: yOf(send), x2: side(receive, send), y2: yOf(receive) }));
    const bands = rows.map((row) => {
      const kind = row === view.selected ? "selected" : rowOf(library, view.run, row).isInCycle ? "cycle" : "plain";
      return svg("rect", { class: `band ${kind}`, y: yOf(row) - CHART.row / 2, width: "100%", height: CHART.row, "data-row": row });
    });
    const boxes = rows.flatMap((row) => {
      const { number, text, kind } = rowOf(library, view.run, row);
      return [svg("text", { x: 4, y: yOf(row) }, number), box(xOf(row), yOf(row), kind, label(text))];
    });
    const lives = [...middles.values()].map((x) => svg("path", { class: "line", d: `M${x} 0V${height}` }));
    const head = svg("marker", { id: "head", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" }, svg("path", { d: "M0 0L8 4L0 8z" }));
    const names = [...middles].map(([process, x]) => box(x, CHART.heading / 2, "process", library.processes[process][1]));
    return [svg("svg", { class: "moving", width, height }, head, bands, lives, messages, boxes), svg("svg", { class: "heading", width, height: CHART.heading }, names)];
  }

  picture.element.addEventListener("click", ({ target }) => {
    const row = target instanceof SVGElement ? target.dataset.row : undefined;
    if (row !== undefined) view.select(Number(row));
  });
  picture.element.setAttribute("aria-label", "Chart");
  return {
    ...picture,
    fitColumns,
    /** @param {number} place */
    reveal(place) {
      picture.reveal(place);
      const { element } = picture;
      const x = view.selected < 0 ? 0 : (middles.get(rowOf(library, view.run, view.selected).process) ?? 0);
      if (Math.abs(x - element.scrollLeft - element.clientWidth / 2) > element.clientWidth / 2 - CHART.left) element.scrollLeft = x - element.clientWidth / 2;
    },
  };
}
