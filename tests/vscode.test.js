// Uses the packaged extension in VS Code, which code-server shows in Chromium.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { ROOT, WEAVE, browserFor } from "./pages/support.js";

/** @typedef {import("puppeteer-core").Page} Page */

const EXTENSION = join(ROOT, "editors/vscode");
const LENS = ".codelens-decoration a";
const PROBLEM = ".markers-panel .monaco-list-row";
const PATIENCE_MS = 120_000;
const CLICK_PAUSE_MS = 2_000;
const MOST_CLICKS = 30;

const MODEL = `byte count;
active proctype Add() {
  count = count + 2;
}
`;
const GOAL = `model "model.pml"
after : assign("count") {# assert(count < 2) #}
`;

/**
 * Writes a project and the editor's settings into `folder`, and installs the extension there.
 * @param {string} folder
 * @returns {string[]} The flags with which code-server uses that folder and no other.
 */
function setUp(folder) {
  mkdirSync(join(folder, "project"));
  writeFileSync(join(folder, "project/model.pml"), MODEL);
  writeFileSync(join(folder, "project/goal.asp"), GOAL);

  const settings = {
    "weave.command": resolve(WEAVE),
    "files.autoSave": "off",
    "workbench.startupEditor": "none",
    "chat.disableAIFeatures": true,
  };
  // The program is named for the machine on which the extension runs.
  mkdirSync(join(folder, "data/Machine"), { recursive: true });
  writeFileSync(join(folder, "data/Machine/settings.json"), JSON.stringify(settings));

  const flags = [
    ...["--config", join(folder, "config.yaml")],
    ...["--user-data-dir", join(folder, "data")],
    ...["--extensions-dir", join(folder, "extensions")],
  ];
  const { name, version } = JSON.parse(readFileSync(join(EXTENSION, "package.json"), "utf8"));
  const archive = join(EXTENSION, `${name}-${version}.vsix`);
  const installed = spawnSync("code-server", [...flags, "--install-extension", archive], { env: environment(folder) });
  assert.equal(installed.status, 0, `install code-server and package the extension: ${installed.error ?? installed.stderr}`);
  return flags;
}

/**
 * With an empty gallery, the editor does not look for extensions on the internet.
 * @param {string} folder
 */
function environment(folder) {
  return { ...process.env, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: folder, WEAVE_CACHE: join(folder, "cache") };
}

/**
 * Starts the editor on a new project, for as long as the test runs.
 * @param {import("node:test").TestContext} context
 */
async function openEditor(context) {
  const folder = mkdtempSync(join(tmpdir(), "weave-vscode-"));
  const flags = [
    ...setUp(folder),
    ...["--bind-addr", "127.0.0.1:0", "--auth", "none"],
    ...["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"],
  ];
  // The editor starts further processes, which end with its process group.
  const server = spawn("code-server", flags, { env: environment(folder), detached: true, stdio: ["ignore", "pipe", "ignore"] });
  const page = await (await browserFor("chrome", false)).newPage();
  context.after(async () => {
    await page.close();
    const ended = once(server, "exit");
    process.kill(-Number(server.pid), "SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, maxRetries: 5 });
  });

  const address = await addressOf(server.stdout);
  page.setDefaultTimeout(PATIENCE_MS);
  await page.setViewport({ width: 1280, height: 800 });
  await page.goto(`${address}?folder=${encodeURIComponent(join(folder, "project"))}`);
  return page;
}

/** @param {import("node:stream").Readable} log */
async function addressOf(log) {
  for await (const line of createInterface({ input: log })) {
    const address = line.match(/HTTP server listening on (\S+)/);
    if (address) {
      log.resume();
      return address[1];
    }
  }
  throw new Error("code-server has ended before it listened");
}

/**
 * Waits for an element whose text matches, and gives it.
 * @param {Page} page
 * @param {string} selector
 * @param {RegExp} pattern
 */
async function shown(page, selector, pattern) {
  /** @type {(selector: string, source: string) => Element | undefined} */
  const find = (selector, source) =>
    [...document.querySelectorAll(selector)].find((element) => new RegExp(source).test(element.textContent));
  const found = await page.waitForFunction(find, {}, selector, pattern.source);
  return /** @type {import("puppeteer-core").ElementHandle} */ (found.asElement());
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function openFile(page, name) {
  await page.locator(`.explorer-folders-view [aria-label^="${name}"]`).click({ count: 2 });
  await shown(page, ".tab.active", new RegExp(name));
}

/**
 * The editor draws its lenses anew at any time, so a click can miss. It is repeated while the lens stays as it is.
 * @param {Page} page
 * @param {string} title
 */
async function clickLens(page, title) {
  const selector = `::-p-xpath(//*[contains(@class, "codelens-decoration")]/a[. = "${title}"])`;
  await page.waitForSelector(selector);
  for (let attempt = 0; attempt < MOST_CLICKS; attempt++) {
    const box = await (await page.$(selector))?.boundingBox();
    if (box) await page.mouse.click(box.x + box.width / 2, box.y + box.height / 2);
    await setTimeout(CLICK_PAUSE_MS);
    if ((await page.$(LENS)) && !(await page.$(selector))) return;
  }
  assert.fail(`the lens "${title}" does not answer`);
}

test("a goal fails at its line, and passes once the model is mended", async (context) => {
  const page = await openEditor(context);
  await openFile(page, "goal.asp");
  await shown(page, LENS, /1 match/);
  await clickLens(page, "Check");
  await shown(page, LENS, /Check again \(fail\)/);

  // The failure stands at the assertion of the goal, and its steps lead into the model.
  await page.locator("#status\\.problems").click();
  await shown(page, PROBLEM, /assertion violated.*\[Ln 2, Col 28\]/);
  const step = await shown(page, PROBLEM, /model\.pml.*Ln 3, Col 3.*count = count \+ 2/);
  await step.click({ count: 2 });
  await page.waitForSelector('.monaco-editor.focused[data-uri$="model.pml"]');
  await shown(page, ".statusbar", /Ln 3, .*selected/);

  // That has selected the statement. The model is mended at its end, and is not saved.
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("1");
  await shown(page, ".view-line", /^\s+count\s=\scount\s\+\s1;$/);
  await shown(page, ".markers-panel", /No problems have been detected/);
  await openFile(page, "goal.asp");
  await clickLens(page, "Check again (stale)");
  await shown(page, LENS, /Check again \(pass\)/);
  await shown(page, ".notification-list-item-message", /goal\.asp: pass/);
});
