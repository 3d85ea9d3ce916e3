// The page of one failure. `report/replay.rs` writes the data.

/** @type {{title: string, headline: string, warnings: string[], library: Library, run: Run}} */
const data = pageData();

const viewer = runViewer(data.library);
const warnings = data.warnings.map((warning) => html("p", { class: "warning" }, withCode(warning)));
document.body.append(html("main", {}, html("h1", {}, data.title), html("p", { id: "message" }, html("code", {}, data.headline)), warnings, viewer.element));
addEventListener("hashchange", () => viewer.show(data.run));
viewer.show(data.run);
