// Runs the program, and opens its reports in Chromium. CTest sets the environment.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "heapwright report "));
execFileSync(String(process.env.WRITE_TRACES), [folder]);

const browser = await chromium.launch({
  executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string} name of a file in the folder where the program runs */
export const file = (name) => join(folder, name);

/** @param {string[]} args */
export const heapwright = (...args) =>
  spawnSync(String(process.env.HEAPWRIGHT), args, { cwd: folder, encoding: "utf8" });

/** @type {typeof withPage} The same for `heapwright report`, given its arguments. */
export const withReport = (args, options, look) => withPage(["report", ...args], options, look);

/**
 * Writes a page and looks at it. An error, a dialog or a request for anything else fails the test.
 * @param {string[]} args of a command that takes `-o PAGE`, or of `bench`, which takes a folder
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page, stderr: string) => Promise<void>} look
 */
export async function withPage(args, options, look) {
  const { status, stdout, stderr } = heapwright(...args, "-o", args[0] === "bench" ? "." : "report.html");
  assert.equal(status, 0, stderr);
  if (args[0] === "report") assert.equal(stdout, "");
  const url = pathToFileURL(file("report.html")).href;
  const page = await browser.newPage(options);
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  try {
    await page.goto(url);
    await settle(page);
    await look(page, stderr);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * Waits until the charts have taken their size and been drawn.
 * @param {import("playwright-core").Page} page
 */
export const settle = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/**
 * The text of a section's table, by row and cell.
 * @param {import("playwright-core").Page} page
 * @param {string} id
 */
export const rows = (page, id) =>
  page.$$eval(`#${id} tbody tr`, (found) =>
    found.map((row) => [...row.querySelectorAll("td")].map((cell) => cell.innerText.replaceAll("\n", " "))),
  );

/**
 * The lines of a chart's tip, with the pointer at those shares of its width and height.
 * @param {import("playwright-core").Locator} chart
 * @param {number} right
 * @param {number} up
 */
export async function tipAt(chart, right, up) {
  const area = chart.locator(".u-over");
  const { width, height } = await area.evaluate((node) => node.getBoundingClientRect());
  await area.hover({ position: { x: right * width, y: (1 - up) * height } });
  return chart.locator(".tip div").allInnerTexts();
}
