// Each page fits a phone, and follows the theme.

import assert from "node:assert/strict";
import { join } from "node:path";

import { ROOT, inBrowsers } from "./support.js";

const PHILOSOPHERS = join(ROOT, "models/graphs/philosophers.pml");
const PHONE = 390;
/** Each has a part that must stay wide enough to be used. */
const VIEWS = [
  ["t.html", "", "#steps"],
  ["g.html", "#played=2", "figure.composed"],
  ["r.html", "", "#plots svg"],
  ["r.html", "#view=runs", "#runs"],
  ["r.html", "#run=1", "#source"],
];

inBrowsers("each page fits 390 px in both themes", {}, async (scratch) => {
  scratch.weave(1, "check", PHILOSOPHERS, "--db=r.db");
  scratch.weave(0, "replay", "-o", "t.html");
  scratch.weave(0, "graph", PHILOSOPHERS, "-o", "g.html");
  scratch.weave(0, "report", "r.db", "-o", "r.html");
  for (const isDark of [false, true]) {
    for (const [name, hash, part] of VIEWS) {
      const page = await scratch.open(name, { hash, width: PHONE, isDark });
      const [width, partWidth, red] = await page.$eval(part, (own) => [
        document.documentElement.scrollWidth,
        own.getBoundingClientRect().width,
        Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)),
      ]);
      assert.ok(width <= PHONE && partWidth > 200, `${name}${hash} is ${width} px wide, and ${part} ${partWidth}`);
      assert.equal(red < 128, isDark, `${name}${hash}`);
    }
  }
});
