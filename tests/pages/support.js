// Runs the `weave` that `cargo test` has built, and opens its pages in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const WEAVE = process.env.WEAVE ?? join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/weave");

/**
 * A scratch folder with these files, for as long as the test runs.
 * @param {import("node:test").TestContext} test
 * @param {Record<string, string>} files
 */
export function folder(test, files = {}) {
  const path = mkdtempSync(join(tmpdir(), "weave-page-"));
  test.after(() => rmSync(path, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(path, name), text);
  return {
    /** @type {(status: number, ...words: string[]) => void} */
    weave(status, ...words) {
      const run = spawnSync(WEAVE, words, { cwd: path, env: { ...process.env, WEAVE_CACHE: join(path, "cache") } });
      assert.equal(run.status, status, `${run.error ?? run.stderr}`);
    },

    /**
     * A script error, a dialog or a request for another file fails the test.
     * @param {string} name
     */
    async open(name) {
      const executablePath = process.env.CHROMIUM ?? spawnSync("sh", ["-c", "command -v chromium"]).stdout.toString().trim();
      assert.ok(executablePath, "install chromium, or name it in CHROMIUM");
      const browser = await chromium.launch({ executablePath });
      const [page, address] = [await browser.newPage(), pathToFileURL(join(path, name)).href];
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
      page.on("request", (request) => request.url() === address || faults.push(request.url()));
      test.after(async () => {
        await browser.close();
        assert.deepEqual(faults, []);
      });
      await page.goto(address);
      return page;
    },
  };
}
