// The page of `weave graph`.

import assert from "node:assert/strict";
import { join } from "node:path";

import { ROOT, click, focused, inBrowsers, text, texts } from "./support.js";

const PHILOSOPHERS = join(ROOT, "models/graphs/philosophers.pml");

/**
 * The first line of each current node, or edge, in each graph.
 * @param {import("puppeteer-core").Page} page
 * @param {string} kind
 */
function current(page, kind) {
  const lines = (/** @type {Element[]} */ figures, /** @type {string} */ kind) =>
    figures.map((figure) => [...figure.querySelectorAll(`.current.${kind}`)].map((part) => part.querySelector("text")?.textContent?.trim()));
  return page.$$eval("figure", lines, kind);
}

inBrowsers("a step shows in every graph, outlasts a reload, and can be taken back", {}, async (scratch) => {
  scratch.weave(0, "graph", PHILOSOPHERS, "-o", "g.html");
  const page = await scratch.open("g.html");
  assert.deepEqual(await current(page, "node"), [["think"], ["state 0"]]);
  assert.equal((await texts(page, "#moves button")).length, 3);

  await click(page, "#move1");
  assert.equal(await focused(page), "move1");
  await page.reload();
  assert.deepEqual(await current(page, "node"), [["think", "hungry"], ["state 2"]]);
  assert.deepEqual(await current(page, "edge"), [["take(left)"], ["Phil[1]: take(left)"]]);
  assert.deepEqual(await texts(page, "#variables .changed"), ["taken[1] = 1"]);
  assert.match(await text(page, "#processes"), /Phil\[1\] hungry hungry: take\(right\);/);

  await click(page, "#move0");
  await click(page, "#steps .line");
  assert.equal(await text(page, "#state"), "State 2");
  await click(page, "#following");
  await click(page, "#back");
  assert.equal(await text(page, "#state"), "State 2");
  assert.equal((await texts(page, "#steps .line")).length, 1);
  await click(page, "#reset");
  assert.deepEqual(await current(page, "edge"), [[], []]);

  const other = await scratch.open("g.html", { hash: "#walk=1.9999" });
  assert.match(await text(other, "aside .warning"), /does not have/);
});

inBrowsers("a counterexample of a check is played through", {}, async (scratch) => {
  scratch.weave(1, "check", PHILOSOPHERS);
  scratch.weave(0, "graph", PHILOSOPHERS, "--replay", "-o", "g.html");
  const page = await scratch.open("g.html");

  while (await page.$("#next:enabled")) await click(page, "#next");
  assert.equal(await text(page, "aside .fault"), "deadlock");
  assert.match((await current(page, "node"))[1][0] ?? "", /deadlock/);
});

const ENDING = "bit done;\ninit { skip; skip }\nltl { <> done }";

inBrowsers("a run that ends is not said to repeat from a step that it lacks", { "m.pml": ENDING }, async (scratch) => {
  scratch.weave(1, "check", "m.pml");
  scratch.weave(0, "graph", "m.pml", "--replay", "-o", "g.html");
  assert.match(await text(await scratch.open("g.html"), "#summary"), /in 3 steps; the run ends, and its last state repeats for ever\.$/);
});

const LOOPING = {
  "m.pml": "byte x;\ninline wait() {\n  do\n  :: x == 0 -> x = 1\n  :: x == 1 -> break\n  od\n}\ninit {\n  do\n  :: wait()\n  od\n}",
  "g.asp": '// A check.\nafter : assign("x") {# assert(x == 1) #}',
};

inBrowsers("a process is at its line in an inline, and a line of advice has its file", LOOPING, async (scratch) => {
  scratch.weave(0, "graph", "m.pml", "g.asp", "-o", "g.html");
  const page = await scratch.open("g.html");
  assert.equal(await text(page, "#processes"), "init[0] line 3 do");
  await click(page, "#move0");
  await click(page, "#move0");
  assert.match(await text(page, "#processes"), /^init\[0\] g\.asp:2 /);
});

const RACE = "byte a, b;\nactive [2] proctype P() { do :: skip;\ninside: d_step { a = (a + 1) % 12; b = (b + _pid) % 13 } od }";

inBrowsers("a graph too large to draw has its overlaps, its neighbourhood, and a colour for each meaning", { "m.pml": RACE }, async (scratch) => {
  scratch.weave(0, "graph", "m.pml", "--mark", "inside..", "-o", "g.html");
  const page = await scratch.open("g.html");
  assert.match(await text(page, ".composed .warning"), /is not drawn/);
  assert.equal((await texts(page, "#neighbourhood [role=button]")).length, 2);

  await click(page, "#overlaps button", "P[0] in inside.. and P[1] in inside..");
  assert.match(await text(page, "#processes"), /^P\[0\] inside .* P\[1\] inside /);
  const state = await text(page, "#state");
  await click(page, "#neighbourhood [role=button]");
  assert.notEqual(await text(page, "#state"), state);

  const colours = await page.$$eval("#key .swatch", (all) => all.map((own) => `${getComputedStyle(own).backgroundColor} ${getComputedStyle(own).borderTopColor}`));
  assert.equal(new Set(colours).size, 7);
  const stroke = await page.$eval(".current.node path", (shape) => getComputedStyle(shape).stroke);
  assert.deepEqual(colours.map((colour) => colour.endsWith(stroke)), [true, false, false, false, false, false, false]);
});

const TRAP = "</script><img src=x onerror=alert(1)>";

inBrowsers("lanes light up, and markup stays text", { "<i>.pml": `active [2] proctype P() { do :: printf("${TRAP}"); skip od }` }, async (scratch) => {
  scratch.weave(0, "graph", "<i>.pml", "-o", "g.html");
  const page = await scratch.open("g.html");
  await click(page, "#move0");
  assert.equal((await texts(page, ".composed .current.node")).length, 2);
  assert.ok((await text(page, "#steps")).includes(TRAP));
  assert.deepEqual(await texts(page, "img, i"), []);
});
