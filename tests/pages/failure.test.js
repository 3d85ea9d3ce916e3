// The page of `weave replay`.

import assert from "node:assert/strict";

import { click, focused, inBrowsers, settled, text, texts } from "./support.js";

const CHOSEN = '#steps [aria-selected="true"]';
const RELAY = `chan c = [1] of { byte };
byte got;
active proctype Sender() { byte n = 1; c!n; n++; c!n }
active proctype Receiver() {
  c?got;
  c?got;
  assert(got == 1)
}`;

inBrowsers("it opens at the failure, beside its source, its state and its chart", { "m.pml": RELAY }, async (scratch) => {
  scratch.weave(1, "check", "m.pml");
  scratch.weave(0, "replay", "-o", "t.html");
  const page = await scratch.open("t.html");
  assert.match(await text(page, CHOSEN), /assert\(got == 1\)/);
  assert.match(await text(page, "#source .current"), /^7 ?assert/);
  assert.equal((await texts(page, "#chart .message")).length, 2);

  await click(page, "#why button");
  assert.match(await text(page, "#source .current"), /^6 ?c\?got/);
  assert.deepEqual(await texts(page, "#variables .changed"), ["c = []", "got = 2"]);

  await page.focus("#steps");
  await page.keyboard.press("Home");
  assert.deepEqual(await texts(page, "#variables span"), ["c = [1]", "got = 0", "Sender[0]:n = 1"]);
  await page.keyboard.press("ArrowDown");
  assert.equal(await focused(page), "steps");
  await page.reload();
  assert.match(await text(page, CHOSEN), /^2 /);
});

inBrowsers("filters choose steps, and the jump to the failure lifts them", { "m.pml": RELAY }, async (scratch) => {
  scratch.weave(1, "check", "m.pml");
  scratch.write("m.pml", `// Edited.\n${RELAY}`);
  scratch.weave(0, "replay", "-o", "t.html");
  const page = await scratch.open("t.html");
  assert.match(await text(page, ".viewer .panes > :last-child h3"), /m\.pml has changed/);
  assert.match(await text(page, "#source .current"), /^7 ?assert/);

  await page.select("#process", "Sender[0]");
  await page.type("#find", "c!n");
  assert.equal(await focused(page), "find");
  assert.equal((await texts(page, "#steps .line")).length, 2);
  assert.equal(await text(page, "#count"), "2 of 6 steps");
  await click(page, "#to-failure");
  assert.equal(await text(page, "#count"), "6 steps");
  assert.match(await text(page, "#steps .fault"), /assert/);
});

const COUNTER = "int n;\ninit { do :: n < 15000 -> n++ :: else -> break od;\nassert(n == 0) }";

inBrowsers("a long trail has all its steps, and only a few are in the document", { "m.pml": COUNTER }, async (scratch) => {
  scratch.weave(1, "check", "m.pml");
  scratch.weave(0, "replay", "-o", "t.html");
  const page = await scratch.open("t.html");
  assert.match(await text(page, CHOSEN), /^30002 .*assert/);
  assert.ok((await texts(page, "body *")).length < 1000);

  await page.$eval("#steps", (list) => list.scrollTo(0, 0));
  await settled(page);
  assert.match(await text(page, "#steps .line"), /^1 /);
  await page.click("#number", { count: 3 });
  await page.keyboard.type("20000");
  assert.deepEqual(await texts(page, "#variables .changed"), ["n = 10000"]);
});

const TRAP = "</script><img src=x onerror=alert(1)>";
const STARVING = `bit done; // ${TRAP}\nactive proctype P() { do :: printf("${TRAP}"); done = 0 od }\nactive proctype Q() { done = 1 }\nltl { <> done }`;

inBrowsers("a cycle is explained, and markup stays text", { "<i>.pml": STARVING }, async (scratch) => {
  scratch.weave(1, "check", "<i>.pml");
  scratch.weave(0, "replay", "-o", "t.html");
  const page = await scratch.open("t.html");
  assert.match(await text(page, "#why"), /done stays false.*Q\[1\] never moves/);
  assert.ok((await text(page, "#steps .cycle")).includes(TRAP) && (await text(page, "#source")).includes(TRAP));
  assert.deepEqual(await texts(page, "img, i"), []);
});
