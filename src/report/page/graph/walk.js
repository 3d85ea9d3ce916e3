// The steps that have been taken. They stand in the address, so a reload or a link has them too.

/**
 * How many steps of the counterexample a walk starts with.
 * @param {number[]} edges
 */
function sharedWithCounterexample(edges) {
  const first = edges.findIndex((edge, index) => edge !== data.walk?.edges[index]);
  return first < 0 ? edges.length : first;
}

/** @param {number[]} edges */
function noteWalk(edges) {
  const played = sharedWithCounterexample(edges);
  noteInAddress({ played: played > 0 ? String(played) : null, walk: edges.slice(played).join(".") || null });
}

/** The walk that the address names, as far as it is one of this graph. */
function notedWalk() {
  const given = new URLSearchParams(location.hash.slice(1));
  const played = Number(given.get("played") ?? 0);
  const edges = data.walk?.edges.slice(0, played > 0 ? played : 0) ?? [];
  if (edges.length !== played) return { edges, isWhole: false };
  for (const edge of given.get("walk")?.split(".").map(Number) ?? []) {
    if (!edgesFrom(stateAfter(edges.at(-1))).includes(edge)) return { edges, isWhole: false };
    edges.push(edge);
  }
  return { edges, isWhole: true };
}

/**
 * @param {number[]} edges
 * @returns {Run}
 */
function runOf(edges) {
  const failed = edges.findIndex((edge) => routeOf(edge).failure !== null);
  const isCounterexample = edges.length === data.walk?.edges.length && sharedWithCounterexample(edges) === edges.length;
  return {
    omitted: 0,
    steps: edges.map((edge) => routeOf(edge).step),
    blocked: [],
    cycle_start: isCounterexample ? (data.walk?.cycle_start ?? null) : null,
    failed: failed < 0 ? null : failed,
    arrows: [],
    remarks: [],
    initial: null,
    end: "",
  };
}
