// The state graph. `graph/html.rs` writes the data.

/** @typedef {{proctype: number | null, gap?: string, svg: string, nodes: number[][], edges: number[][]}} Picture */
/** @typedef {{proctype: number, point: number, name: string, at: string, line: {file: string, line: number, source: string} | null}} Place */
/** @typedef {{step: number, transitions: number[], failure: string | null}} Route */
/** @typedef {[values: number[], places: number[], edgesEnd: number, fault: string | null]} State */
/**
 * @type {{
 *   title: string, pictures: Picture[], key: [kind: string, colour: string, meaning: string][],
 *   pairs: [string, string][], places: Place[], routes: Route[], library: Library,
 *   states: State[], edges: [target: number, route: number][], marked: [state: number, colours: string[]][],
 *   overlaps: {summary: string, listed: {text: string, edges: number[]}[]} | null,
 *   walk: {summary: string, edges: number[], cycle_start: number | null} | null,
 * }}
 */
const data = pageData();

/** @param {number} state */
function edgesFrom(state) {
  const first = state === 0 ? 0 : data.states[state - 1][2];
  return Array.from({ length: data.states[state][2] - first }, (_, index) => first + index);
}

/** @param {number} edge */
function routeOf(edge) {
  return data.routes[data.edges[edge][1]];
}

/**
 * The state after an edge, or the initial one.
 * @param {number | undefined} edge
 */
function stateAfter(edge) {
  return edge === undefined ? 0 : data.edges[edge][0];
}

/** @param {number} state */
function placesIn(state) {
  return data.states[state][1].map((place) => data.places[place]);
}
