// The page of `weave report`.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";

import { ROOT, folder } from "./support.js";

const RTOS = join(ROOT, "models/environments/rtos/rtos.env");

test("it leads from the overview to a cell, a case, its counterexample and its chart", async (context) => {
  const scratch = folder(context);
  scratch.weave(1, "check", RTOS, "-DBUG_RELEASE", "--const=TN=1..3", "--const=RN=0..1", "--db=r.db");
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.deepEqual(await page.locator("#overview td").allInnerTexts(), ["0/3", "0/3", "0/1", "0/8", "14/23", "14/17"]);
  assert.equal(await page.locator("#overview td.fail").count(), 2);
  assert.equal(await page.locator("#plots svg:has(.fail):has(.pass)").count(), 3);

  await page.getByRole("link", { name: "14/23" }).click();
  await page.locator("#runs").waitFor();
  assert.equal(await page.locator("#runs td.pass, #runs td.fail").count(), 23);
  await page.getByLabel("Add a column").selectOption("Task[1].res");
  await page.locator("#runs th").getByText("Task[1].res").click();
  await page.getByText("Task[1].res ▲").waitFor();
  assert.match((await page.locator("#runs td:last-child").allInnerTexts()).join(" "), /^(1 )+(none ?)+$/);

  await page.locator("#runs tr:has(td.fail) a").first().click();
  assert.match(await page.locator("#message").innerText(), /rtos\.env:31: assertion violated/);
  assert.match(await page.locator("#steps tr.fault").innerText(), /assert\(st\[1\] == RDY\)/);
  assert.equal(await page.locator("#chart rect.fault").count(), 1);
  await page.goBack();
  await page.locator("#runs").waitFor();

  await page.getByRole("link", { name: "Start" }).click();
  await page.locator("#tree").getByText("cluster 2: 4 runs").click();
  await page.locator("#runs").waitFor();
  assert.equal(await page.locator("#runs td.fail").count(), 4);
});

test("it shows 100 runs at a time, and never a missing run as green", async (context) => {
  const scratch = folder(context, { "m.pml": "init { assert(A + B > 0) }" });
  scratch.weave(0, "check", "m.pml", "--sweep=A=1..2", "--sweep=B=1..60", "--shard=1/120", "--db=r.db");
  scratch.weave(0, "report", "r.db", "--rows=A", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.match(await page.locator(".warning").innerText(), /lacks 119 runs/);
  assert.equal(await page.locator("#overview td.missing").count(), 2);
  await page.getByLabel("Columns").selectOption("B");
  await page.getByText("Only the first").waitFor();
  assert.equal(await page.locator("#overview td.pass").count(), 1);
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await page.getByRole("link", { name: "Next" }).click();
  await page.getByText("Page 2 of 2").waitFor();
  assert.equal(await page.locator("#runs td.missing").count(), 20);
});

test("markup in a name, a factor or a model stays text", async (context) => {
  const [name, trap] = [`=<img src=x onerror="alert('name')">&amp;.pml`, "</script><!--<img src=x onerror=alert(1)>"];
  const scratch = folder(context, {
    [name]: `chan c = [0] of { bit }; active proctype P() { c!1 }\ninit { c?_; printf("@call ${trap}\\n"); false }`,
    "b.pml": "init { skip }",
    "m.jsonl": [{ file: name, factors: { [trap]: trap, ["__proto__"]: 1 } }, { file: "b.pml" }].map((line) => JSON.stringify(line)).join("\n"),
  });
  scratch.weave(1, "check", "m.jsonl", "--db", "<i>.db");
  scratch.weave(0, "report", "<i>.db", "-o", "r.html");
  const page = await scratch.open("r.html");

  assert.equal(await page.title(), "<i>.db");
  assert.ok((await page.locator("#clusters").innerText()).includes(trap));
  await page.locator("#overview td.fail a").click();
  await page.locator("#runs tr:has(td.fail) a").click();
  const steps = await page.locator("#steps").innerText();
  assert.ok(steps.includes(trap) && steps.includes("<img src=x onerror=") && steps.includes("blocked"), steps);
  assert.equal(await page.locator("#chart .message").count(), 1);
  assert.equal(await page.locator("img, i").count(), 0);
});
