// Runs the `weave` that `cargo test` has built, and opens its pages in Chromium and in Firefox.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const WEAVE = process.env.WEAVE ?? join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug/weave");
/** Each browser has the variable that can name its program, and the usual names of that. */
const BROWSERS = { chrome: ["CHROMIUM", "chromium"], firefox: ["FIREFOX", "firefox-esr", "firefox"] };
const QUIET_CHROMIUM = ["--disable-gpu", "--disable-quic", "--disable-component-update"];

/** @typedef {keyof typeof BROWSERS} Kind */
/** @typedef {import("puppeteer-core").Page} Page */

/** @type {Map<string, Promise<import("puppeteer-core").Browser>>} */
const running = new Map();
after(() => Promise.all([...running.values()].map(async (browser) => (await browser).close())));

/**
 * Firefox takes its theme only at its start, so each theme has a browser of its own.
 * @param {Kind} browser
 * @param {boolean} isDark
 */
export function browserFor(browser, isDark) {
  const [variable, ...names] = BROWSERS[browser];
  const search = names.map((name) => `command -v ${name}`).join(" || ");
  const executablePath = process.env[variable] ?? spawnSync("sh", ["-c", search]).stdout.toString().trim();
  assert.ok(executablePath, `install ${names[0]}, or name it in ${variable}`);
  // Chromium does not start as root with its sandbox.
  const args = browser === "chrome" ? [...QUIET_CHROMIUM, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])] : [];
  const extraPrefsFirefox = { "layout.css.prefers-color-scheme.content-override": isDark ? 0 : 1 };
  const key = browser === "firefox" ? `firefox ${isDark}` : browser;
  const launched = running.get(key) ?? puppeteer.launch({ browser, executablePath, args, extraPrefsFirefox });
  running.set(key, launched);
  return launched;
}

/**
 * A scratch folder with these files, for as long as the test runs.
 * @param {import("node:test").TestContext} context
 * @param {Kind} browser
 * @param {Record<string, string>} files
 */
function folder(context, browser, files) {
  const path = mkdtempSync(join(tmpdir(), "weave-page-"));
  context.after(() => rmSync(path, { recursive: true }));
  /** @type {(name: string, text: string) => void} */
  const write = (name, text) => writeFileSync(join(path, name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  return {
    write,

    /** @type {(status: number, ...words: string[]) => string} */
    weave(status, ...words) {
      const run = spawnSync(WEAVE, words, { cwd: path, env: { ...process.env, WEAVE_CACHE: join(path, "cache") } });
      assert.equal(run.status, status, `${run.error ?? run.stderr}`);
      return run.stdout.toString();
    },

    /**
     * A script error, a dialog or a request for another file fails the test.
     * @param {string} name
     */
    async open(name, { hash = "", width = 1280, isDark = false } = {}) {
      const page = await (await browserFor(browser, isDark)).newPage();
      const address = pathToFileURL(join(path, name)).href;
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
      // Firefox loads a font of its own from such an address.
      page.on("request", (request) => [address, "data:"].some((start) => request.url().startsWith(start)) || faults.push(request.url()));
      context.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
      });
      await page.setViewport({ width, height: 800 });
      if (browser === "chrome") await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: isDark ? "dark" : "light" }]);
      await page.goto(address + hash);
      return page;
    },
  };
}

/**
 * Makes a test for each browser.
 * @param {string} name
 * @param {Record<string, string>} files
 * @param {(scratch: ReturnType<typeof folder>) => Promise<void>} body
 */
export function inBrowsers(name, files, body) {
  for (const browser of /** @type {Kind[]} */ (Object.keys(BROWSERS))) {
    test(`${name} (${browser})`, (context) => body(folder(context, browser, files)));
  }
}

/**
 * The text of each element that is selected, with one blank for each run of them.
 * @param {Page} page
 * @param {string} selector
 */
export function texts(page, selector) {
  return page.$$eval(selector, (all) => all.map((own) => (own instanceof HTMLElement ? own.innerText : (own.textContent ?? "")).replace(/\s+/g, " ").trim()));
}

/**
 * The text of the first that is selected, once there is one.
 * @param {Page} page
 * @param {string} selector
 */
export async function text(page, selector) {
  await page.waitForSelector(selector, { timeout: 5000 });
  return (await texts(page, selector))[0];
}

/**
 * Clicks the first of the selected elements that has this text, and waits until the page has answered.
 * @param {Page} page
 * @param {string} selector
 */
export async function click(page, selector, piece = "") {
  await page.waitForSelector(selector, { timeout: 5000 });
  const index = (await texts(page, selector)).findIndex((own) => own.includes(piece));
  assert.ok(index >= 0, `no ${selector} has "${piece}"`);
  await (await page.$$(selector))[index].click();
  await settled(page);
}

/** @param {Page} page */
export function settled(page) {
  return page.evaluate(() => new Promise((done) => setTimeout(() => requestAnimationFrame(done), 50)));
}

/** @param {Page} page */
export function focused(page) {
  return page.evaluate(() => document.activeElement?.id);
}
