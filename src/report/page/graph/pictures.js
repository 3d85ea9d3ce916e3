// The pictures that Graphviz made, with the current state and the last step in red.

const figures = data.pictures.map((picture) => {
  if (picture.gap) return html("figure", {}, html("p", { class: "warning" }, `${picture.gap}. Stepping still has all states.`));
  const drawn = new DOMParser().parseFromString(picture.svg, "image/svg+xml").documentElement;
  // A wide picture shrinks only as far as its text can be read.
  drawn.style.minWidth = `calc(0.7 * ${drawn.getAttribute("width")})`;
  const figure = html("figure", { class: picture.proctype === null ? "composed fitted" : "process fitted", title: "Click to zoom" }, drawn);
  figure.addEventListener("click", () => figure.classList.toggle("fitted"));
  return figure;
});

/** @param {number | undefined} edge The last that was taken. */
function highlight(edge) {
  const state = stateAfter(edge);
  data.pictures.forEach((picture, index) => {
    const figure = figures[index];
    for (const part of figure.querySelectorAll(".current")) part.classList.remove("current");
    if (picture.gap) return;
    const isComposed = picture.proctype === null;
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
