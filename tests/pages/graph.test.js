// The page of `weave graph`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, folder } from "./support.js";

const PHILOSOPHERS = join(ROOT, "models/graphs/philosophers.pml");

/**
 * The first line of each red node, or edge, in each graph.
 * @param {import("playwright-core").Page} page
 * @param {string} kind
 */
function current(page, kind) {
  const lines = (/** @type {Element[]} */ figures, /** @type {string} */ kind) =>
    figures.map((figure) => [...figure.querySelectorAll(`.current.${kind}`)].map((part) => part.querySelector("text")?.textContent?.trim()));
  return page.locator("figure").evaluateAll(lines, kind);
}

test("a step shows in every graph, and can be taken back", async (context) => {
  const scratch = folder(context);
  scratch.weave(0, "graph", PHILOSOPHERS, "-o", "g.html");
  const page = await scratch.open("g.html");
  assert.deepEqual(await current(page, "node"), [["think"], ["state 0"]]);
  assert.equal(await page.locator("#steps button").count(), 3);

  await page.locator("#steps button").nth(1).click();
  assert.deepEqual(await current(page, "node"), [["think", "hungry"], ["state 2"]]);
  assert.deepEqual(await current(page, "edge"), [["take(left)"], ["Phil[1]: take(left)"]]);
  assert.equal(await page.locator(".current.node path").first().evaluate((shape) => getComputedStyle(shape).stroke), "rgb(255, 0, 0)");
  assert.deepEqual(await page.locator("#variables .changed").allInnerTexts(), ["taken[1] = 1"]);
  assert.match(await page.locator("#processes").innerText(), /Phil\[1\]\s+hungry\s+hungry:\s+take\(right\);/);

  await page.locator("#steps button").first().click();
  await page.getByRole("button", { name: "Back" }).click();
  assert.equal(await page.locator("#state").innerText(), "State 2");
  assert.equal(await page.locator("#history li").count(), 1);
  await page.getByRole("button", { name: "Reset" }).click();
  assert.deepEqual(await current(page, "edge"), [[], []]);
});

test("a counterexample of a check is played through", async (context) => {
  const scratch = folder(context);
  scratch.weave(1, "check", PHILOSOPHERS);
  scratch.weave(0, "graph", PHILOSOPHERS, "--replay", "-o", "g.html");
  const page = await scratch.open("g.html");

  while (await page.locator("#next").isEnabled()) await page.locator("#next").click();
  assert.equal(await page.locator(".fault").innerText(), "deadlock");
  assert.match((await current(page, "node"))[1][0] ?? "", /deadlock/);
});

test("lanes and folded nodes light up, markup stays text, and a graph too large to draw is named", async (context) => {
  const trap = "</script><img src=x onerror=alert(1)>";
  const scratch = folder(context, {
    "<i>.pml": `active [2] proctype P() { do :: printf("${trap}"); skip od }`,
    "large.pml": "byte a, b; init { do :: d_step { a = (a + 1) % 30 } :: d_step { b = (b + 1) % 30 } od }",
  });
  scratch.weave(0, "graph", "<i>.pml", "-o", "lanes.html");
  scratch.weave(0, "graph", "large.pml", "-o", "large.html");

  const page = await scratch.open("lanes.html");
  await page.locator("#steps button").first().click();
  assert.equal(await page.locator(".composed .current.node").count(), 2);
  assert.ok((await page.locator("#history").innerText()).includes(trap));
  assert.equal(await page.locator("img, i").count(), 0);

  const large = await scratch.open("large.html");
  assert.match(await large.locator(".warning").innerText(), /is not drawn: 900 nodes/);
  await large.locator("#steps button").last().click();
  assert.deepEqual(await large.locator("#variables .changed").allInnerTexts(), ["b = 1"]);
});
