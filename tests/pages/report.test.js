// The page of `weave report`.

import assert from "node:assert/strict";
import { join } from "node:path";

import { ROOT, click, focused, inBrowsers, settled, text, texts } from "./support.js";

const RTOS = join(ROOT, "models/environments/rtos/rtos.env");

inBrowsers("it leads from the overview to a cell, a case and its counterexample, and back to the same place", {}, async (scratch) => {
  scratch.weave(1, "check", RTOS, "-DBUG_RELEASE", "--const=TN=1..3", "--const=RN=0..1", "--db=r.db");
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.deepEqual(await texts(page, "#overview td"), ["0/3", "0/3", "0/1", "0/8", "14/23", "14/17"]);
  assert.equal((await texts(page, "#overview td.fail")).length, 2);
  assert.equal((await texts(page, "#plots svg:has(.fail):has(.pass)")).length, 3);

  await click(page, "#overview a", "14/23");
  assert.equal((await texts(page, "#runs td.pass, #runs td.fail")).length, 23);
  await page.select("#add-a-column", "Task[1].res");
  await settled(page);
  await click(page, "#runs th a", "Task[1].res");
  assert.equal(await focused(page), "sort-Task[1].res");
  assert.match((await texts(page, "#runs td:last-child")).join(" "), /^(1 )+(none ?)+$/);

  await page.evaluate(() => scrollTo(0, 200));
  await page.$eval("#runs tr:has(td.fail) a", (link) => link.click());
  assert.match(await text(page, "#message"), /rtos\.env:31: assertion violated/);
  assert.match(await text(page, "#steps .fault"), /assert\(st\[1\] == RDY\)/);
  assert.match(await text(page, "#why"), /st\[1\] = .*last written/);
  assert.equal((await texts(page, "#chart rect.fault")).length, 1);
  await page.evaluate(() => history.back());
  await text(page, "#runs");
  assert.equal(await page.evaluate(() => Math.round(scrollY)), 200);

  await click(page, "#to-start");
  await click(page, "#tree a", "cluster 2: 4 runs");
  assert.equal((await texts(page, "#runs td.fail")).length, 4);
});

inBrowsers("it shows 100 runs at a time, and never a missing run as green", { "m.pml": "init { assert(A + B > 0) }" }, async (scratch) => {
  scratch.weave(0, "check", "m.pml", "--sweep=A=1..2", "--sweep=B=1..60", "--shard=1/120", "--db=r.db");
  scratch.weave(0, "report", "r.db", "--rows=A", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.match(await text(page, ".warning"), /lacks 119 runs/);
  assert.equal((await texts(page, "#overview td.missing")).length, 2);
  await page.select("#columns", "B");
  await settled(page);
  assert.match((await texts(page, ".warning"))[1], /Only the first/);
  assert.equal((await texts(page, "#overview td.pass")).length, 1);
  await click(page, "#to-runs");
  await click(page, "#next-page");
  assert.equal((await texts(page, "#runs td.missing")).length, 20);
});

inBrowsers("a pass of a file that has changed is not green", { "m.pml": "init { skip }" }, async (scratch) => {
  scratch.weave(0, "check", "m.pml", "--db=r.db");
  scratch.write("m.pml", "init { assert(false) }");
  assert.deepEqual(JSON.parse(scratch.weave(0, "report", "r.db", "--json")).changed, ["m.pml"]);
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.match(await text(page, ".warning"), /m\.pml has changed/);
  assert.deepEqual(await texts(page, ".pass"), []);
  await click(page, "#only-outdated");
  assert.deepEqual(await texts(page, "#runs td.outdated"), ["pass (outdated)"]);
  assert.deepEqual(await texts(page, ".pass"), []);
});

const MUTANTS = {
  "m.pml": "byte x, y;\ninit { x++; y++; assert(x == 1) }",
  "bad.pml": "byte count;\ninit { cuont++ }",
  "g.asp": "expect fail\neach around : assign() {# skip #}",
};

inBrowsers("an error has its place and its note, and a survivor its diff", MUTANTS, async (scratch) => {
  scratch.weave(2, "check", "m.pml", "bad.pml", "g.asp", "--db=r.db");
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  const page = await scratch.open("r.html", { hash: "#view=runs" });
  assert.deepEqual(await texts(page, "#runs td.pass, #runs td.survived, #runs td.expected-failure"), ["pass", "fail (expected failure)", "pass (survived)"]);

  await click(page, "#runs tr:has(td.survived) a");
  assert.match(await text(page, "#diff .removed"), /y\+\+/);
  await click(page, "#to-runs");
  await click(page, "#runs tr:has(td.error) a");
  assert.match(await text(page, "#message"), /^bad\.pml:2: .*cuont/);
  assert.match(await text(page, "#notes"), /count/);
});

const SWEPT = { "m.pml": "init { assert(A != 2 || B == 9) }" };

inBrowsers("it orders ties as the terminal does, and says what is wrong with a link", SWEPT, async (scratch) => {
  scratch.weave(1, "check", "m.pml", "--sweep=A=1..3", "--sweep=B=1..2", "--db=r.db");
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  const listed = JSON.parse(scratch.weave(0, "report", "r.db", "--cases", "--sort=verdict", "--reverse", "--json")).cases;
  const page = await scratch.open("r.html", { hash: "#view=runs&sort=verdict&reverse" });
  assert.deepEqual(await texts(page, "#runs td:first-child"), listed.map((/** @type {{run: number}} */ { run }) => String(run)));

  for (const [hash, message] of [["#run=99", /no run 99/], ["#is.verdcit=fail", /no factor verdcit/], ["#is.A=7", /no run has 7/], ["#veiw=runs", /veiw is no/]]) {
    await page.evaluate((hash) => (location.hash = hash), String(hash));
    await settled(page);
    assert.match(await text(page, "#mistake"), new RegExp(message));
    assert.deepEqual(await texts(page, "#totals, table"), []);
  }
});

inBrowsers("typing a whole name into a picker chooses that, and the picker keeps the keyboard", {}, async (scratch) => {
  scratch.weave(1, "check", RTOS, "-DBUG_RELEASE", "--const=TN=2", "--const=RN=1", "--db=r.db");
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  const page = await scratch.open("r.html");
  await page.focus("#rows");
  await page.keyboard.type("cluster", { delay: 60 });
  await page.waitForFunction(() => location.hash.includes("rows="));
  await settled(page);
  assert.equal(await page.evaluate(() => location.hash), "#rows=cluster");
  assert.equal(await focused(page), "rows");
});

const [NAME, TRAP] = [`=<img src=x onerror="alert('name')">&amp;.pml`, "</script><!--<img src=x onerror=alert(1)>"];
const MARKUP = {
  [NAME]: `chan c = [0] of { bit }; active proctype P() { c!1 }\ninit { c?_; printf("@call ${TRAP}\\n"); false }`,
  "b.pml": "init { skip }",
  "m.jsonl": [{ file: NAME, factors: { [TRAP]: TRAP, ["__proto__"]: 1 } }, { file: "b.pml" }].map((line) => JSON.stringify(line)).join("\n"),
};

inBrowsers("markup in a name, a factor or a model stays text", MARKUP, async (scratch) => {
  scratch.weave(1, "check", "m.jsonl", "--db", "<i>.db");
  scratch.weave(0, "report", "<i>.db", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.equal(await page.title(), "<i>.db");
  assert.ok((await text(page, "#clusters")).includes(TRAP));
  await click(page, "#overview td.fail a");
  await click(page, "#runs tr:has(td.fail) a");
  const steps = await text(page, "#steps");
  assert.ok(steps.includes(TRAP) && steps.includes("<img src=x onerror=") && steps.includes("blocked"), steps);
  assert.equal((await texts(page, "#chart .message")).length, 1);
  assert.deepEqual(await texts(page, "img, i"), []);
});
