// The tree of clusters, and what the members of each share.

const CLUSTERS_SHOWN = 200;

/** @param {Cluster} cluster */
function membersLink(cluster) {
  return `#${new URLSearchParams({ view: "runs", [`is.${own("cluster").name}`]: String(cluster.cluster) })}`;
}

/** @param {Tree} root */
function dendrogram(root) {
  const [step, margin, right] = [26, 30, 330];
  /** @type {(tree: Tree) => number} */
  const highest = (tree) => ("cluster" in tree ? 0 : (tree.height ?? 1 + tree.branches.map(highest).reduce((a, b) => Math.max(a, b))));
  /** @type {Element[]} */
  const shapes = [];
  let leaves = 0;
  /** @type {(tree: Tree) => [number, number]} */
  const draw = (tree) => {
    if ("cluster" in tree) {
      const [cluster, y] = [data.clustering.clusters[tree.cluster - 1], step * ++leaves];
      const label = svg("text", { x: right + 6, y }, `cluster ${cluster.cluster}: ${counted(cluster.size, "run")}`);
      shapes.push(svg("a", { href: membersLink(cluster) }, label));
      shapes.push(svg("text", { x: right + 200, y }, shortened(cluster.events.slice(-3).join("; "), 80)));
      return [right, y];
    }
    const ends = tree.branches.map(draw);
    const [x, top, bottom] = [right - ((right - margin) * highest(tree)) / highest(root), ends[0][1], ends[ends.length - 1][1]];
    const arms = ends.map(([end, y]) => `M${x} ${y}H${end}`).join("");
    shapes.push(svg("path", { class: "line", d: `M${x} ${top}V${bottom}${arms}` }));
    shapes.push(svg("text", { class: "end", x: x - 3, y: (top + bottom) / 2 - 8 }, tree.height ?? "≠"));
    return [x, (top + bottom) / 2];
  };
  draw(root);
  return html("div", { class: "scroll" }, svg("svg", { id: "tree", width: right + 800, height: step * (leaves + 1) }, shapes));
}

function clusters() {
  const { basis, distinct, height, tree, clusters: all } = data.clustering;
  if (!tree) return [];
  const lines = all.slice(0, CLUSTERS_SHOWN).map((cluster) => {
    const messages = cluster.messages.slice(0, 3).map(({ message, count }) => html("div", {}, `${count} × ${message}`));
    const more = cluster.messages.length - messages.length;
    const events = `${cluster.events.length > 12 ? "…; " : ""}${cluster.events.slice(-12).join("; ")}`;
    return row([
      html("a", { href: membersLink(cluster) }, cluster.cluster),
      cluster.size,
      html("div", { class: "code" }, messages, more > 0 && `and ${counted(more, "other")}`),
      Object.entries(cluster.shared).map(([name, value]) => `${name}=${value}`).join(" "),
      html("div", {}, html("a", { href: `#run=${cluster.representative}` }, cluster.title), html("div", { class: "code" }, events)),
    ]);
  });
  const total = all.reduce((sum, cluster) => sum + cluster.size, 0);
  const summary = `${counted(total, "counterexample")}, ${distinct} of them different in ${basis}: ${counted(all.length, "cluster")}, each at most ${height} wide.`;
  return [
    html("h2", {}, "Similar counterexamples"),
    html("p", {}, summary, " A cluster is a set of similar runs, and need not be one fault."),
    all.length > 1 && dendrogram(tree),
    all.length > 1 && html("p", { class: "quiet" }, "A fork shows how many events its farthest members differ in; a leaf, the last events of its representative."),
    table(["Cluster", "Runs", "Messages", "All have", "Representative"], lines, { id: "clusters" }),
    all.length > lines.length && html("p", { class: "quiet" }, `Only the largest ${CLUSTERS_SHOWN} are listed.`),
  ];
}
