// Builds elements. A string among the children becomes text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Child[]} headings
 * @param {HTMLElement[]} rows
 * @param {Attributes} attributes
 */
function table(headings, rows, attributes = {}) {
  const head = html("tr", {}, headings.map((heading) => html("th", {}, heading)));
  return html("div", { class: "scroll" }, html("table", attributes, head, rows));
}

/**
 * @param {Child[]} cells
 * @param {Attributes} attributes
 */
function row(cells, attributes = {}) {
  return html("tr", attributes, cells.map((cell) => html("td", {}, cell)));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {string} text
 * @param {number} longest
 */
function shortened(text, longest) {
  const characters = [...text];
  return characters.length > longest ? `${characters.slice(0, longest - 1).join("")}…` : text;
}

function pageData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "");
}

/**
 * A message, in which what stands between backticks is code.
 * @param {string} text
 */
function withCode(text) {
  return text.split(/`([^`]*)`/).map((part, index) => (index % 2 === 1 ? html("code", {}, part) : part));
}

/**
 * Draws a part of the page anew. The control that had the keyboard keeps it, if it is there again.
 * @param {HTMLElement} holder
 * @param {Element} content
 * @param {string} [fallback] Otherwise the first control that this selects gets it.
 */
function redrawn(holder, content, fallback) {
  const focused = holder.contains(document.activeElement) ? document.activeElement : null;
  holder.replaceChildren(content);
  if (!focused) return;
  const same = focused.id && holder.querySelector(`#${CSS.escape(focused.id)}:not(:disabled)`);
  const next = same || (fallback && holder.querySelector(fallback));
  if (next instanceof HTMLElement || next instanceof SVGElement) next.focus({ preventScroll: true });
}
