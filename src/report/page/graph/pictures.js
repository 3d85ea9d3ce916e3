// The pictures that Graphviz made, with the current state and the last step in blue.

const figures = data.pictures.map((picture) => {
  if (picture.gap) {
    const instead = picture.proctype === null ? "Here are the states next to the current one." : "Stepping still has all states.";
    return html("figure", picture.proctype === null ? { class: "composed" } : {}, html("p", { class: "warning" }, `${picture.gap}. ${instead}`));
  }
  const drawn = new DOMParser().parseFromString(picture.svg, "image/svg+xml").documentElement;
  drawn.classList.add("graphviz", "drawn");
  // A wide picture shrinks only as far as its text can be read.
  drawn.style.minWidth = `calc(0.7 * ${drawn.getAttribute("width")})`;
  const figure = html("figure", { class: picture.proctype === null ? "composed fitted" : "process fitted", title: "Click to zoom" }, drawn);
  figure.addEventListener("click", () => figure.classList.toggle("fitted"));
  return figure;
});

function pictureKey() {
  /** @type {Record<string, (colour: string) => string>} */
  const looks = {
    mark: (colour) => `background: ${colour}`,
    advice: (colour) => `border: 2px dashed ${colour}`,
    fault: (colour) => `border: 3px solid ${colour}`,
    end: (colour) => `border: 4px double ${colour}`,
  };
  const entries = [["fault", "#0040ff", "the current state and the last step"], ...data.key, ["end", "#59636e", "a valid end"]];
  return html("p", { class: "key", id: "key" }, entries.map(([kind, colour, meaning]) => html("span", {}, html("span", { class: "swatch drawn", style: looks[kind](colour) }), meaning)));
}

/**
 * @param {number | undefined} edge The last that was taken.
 * @param {(edge: number) => void} take
 */
function highlight(edge, take) {
  const state = stateAfter(edge);
  data.pictures.forEach((picture, index) => {
    const figure = figures[index];
    for (const part of figure.querySelectorAll(".current")) part.classList.remove("current");
    const isComposed = picture.proctype === null;
    if (picture.gap && isComposed) figure.replaceChildren(figure.children[0], neighbourhood(state, take));
    if (picture.gap) return;
    const points = placesIn(state).filter(({ proctype }) => proctype === picture.proctype).map(({ point }) => point);
    const taken = edge === undefined ? [] : isComposed ? [edge] : routeOf(edge).transitions;
    /** @type {(prefix: string, parts: number[][], current: number[]) => void} */
    const mark = (prefix, parts, current) =>
      parts.forEach((members, number) => {
        if (members.some((member) => current.includes(member))) figure.querySelector(`.${prefix}${number}`)?.classList.add("current");
      });
    mark("n", picture.nodes, isComposed ? [state] : points);
    mark("e", picture.edges, taken);
    const [node, frame] = [figure.querySelector(".node.current")?.getBoundingClientRect(), figure.getBoundingClientRect()];
    if (node) figure.scrollBy(node.x + node.width / 2 - frame.x - frame.width / 2, node.y + node.height / 2 - frame.y - frame.height / 2);
  });
}
