// A list of any length, of which only the rows that can be seen are in the document.

/** Browsers cut a taller element off, so a longer list scrolls by more than a pixel for each. */
const MOST_SCROLL_HEIGHT = 8_000_000;

/**
 * @param {string} id
 * @param {number} rowHeight
 * @param {(first: number, count: number) => Element[]} draw It gives what is shown of these rows.
 * @param {number} [headingHeight] So much at the top is covered by a heading.
 */
function scroller(id, rowHeight, draw, headingHeight = 0) {
  const content = html("div", { class: "rows" });
  const pane = html("div", { class: "pane" }, content);
  const spacer = html("div", {}, pane);
  const element = html("div", { id, class: "scroller", tabindex: 0 }, spacer);
  let length = 0;

  const fullHeight = () => length * rowHeight + headingHeight;
  const scale = () => {
    const room = Math.min(fullHeight(), MOST_SCROLL_HEIGHT) - element.clientHeight;
    return room > 0 ? (fullHeight() - element.clientHeight) / room : 1;
  };

  function redraw() {
    const top = element.scrollTop * scale();
    const first = Math.min(Math.floor(top / rowHeight), length);
    const count = Math.min(length - first, Math.ceil(element.clientHeight / rowHeight) + 1);
    pane.style.height = `${element.clientHeight}px`;
    pane.style.setProperty("--shift", `${first * rowHeight - top}px`);
    content.replaceChildren(...draw(first, count));
  }

  element.addEventListener("scroll", redraw);
  new ResizeObserver(redraw).observe(element);
  return {
    element,
    /** @param {number} rows */
    resize(rows) {
      length = rows;
      // The pane must not keep a list tall that has become short.
      pane.style.height = "0";
      spacer.style.height = `${Math.min(fullHeight(), MOST_SCROLL_HEIGHT)}px`;
    },
    /**
     * Draws the list, with this row in its middle unless that can be seen already.
     * @param {number} row
     */
    reveal(row) {
      const room = element.clientHeight - headingHeight;
      const offset = row * rowHeight - element.scrollTop * scale();
      if (offset < 0 || offset + rowHeight > room) element.scrollTop = (row * rowHeight - room / 2) / scale();
      redraw();
    },
  };
}
