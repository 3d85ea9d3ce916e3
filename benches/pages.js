// Opens the given pages in Chromium, in turns, and prints the time of each beside that of the first.
// `cargo bench --bench campaigns -- pages` makes the pages, and runs this.

import { pathToFileURL } from "node:url";

import puppeteer from "puppeteer-core";

const TURNS = 7;
const files = process.argv.slice(2);
// Chromium does not start as root with its sandbox.
const args = ["--disable-gpu", "--disable-quic", "--disable-component-update", ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
const browser = await puppeteer.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium", args });

/**
 * The time until the page has been drawn for the first time after its scripts.
 * @param {string} file
 */
async function seconds(file) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(pathToFileURL(file).href);
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const time = (performance.now() - start) / 1000;
  await page.close();
  return time;
}

/** @type {number[][]} */
const times = files.map(() => []);
for (let turn = 0; turn < TURNS; turn++) {
  for (const [index, file] of files.entries()) times[index].push(await seconds(file));
}
await browser.close();

const medians = times.map((own) => own.sort((a, b) => a - b)[Math.floor(TURNS / 2)]);
for (const [index, file] of files.entries()) {
  console.log(`${file} opens in ${medians[index].toFixed(2)} s, x${(medians[index] / medians[0]).toFixed(2)}`);
}
