import assert from "node:assert/strict";
import { test } from "node:test";
import { heapwright, rows, settle, tipAt, withPage, withReport } from "./harness.js";

test("the report has the curves that it is asked for, with the counts that sim gives", () =>
  withReport(["shop.hwt", "--gc", "none", "--curves", "semispace,immix"], {}, async (page) => {
    await page.click("#curves button:text('Collections')");
    const [semispace, immix] = await rows(page, "curves");
    assert.deepEqual([semispace[0], immix[0]], ["semispace", "immix"]);
    const { collections } = JSON.parse(heapwright(..."sim shop.hwt --gc semispace --heap 6x --json".split(" ")).stdout);
    assert.deepEqual(semispace.slice(3), ["6.10 MB 6.00×", String(collections.length)]);
  }));

test("a sweep's page plots each run, marks those that fail, and hides a curve on request", () =>
  withPage("sweep shop.hwt --gc mark-compact,semispace --heap 4m,1.5m,16m".split(" "), {}, async (page) => {
    assert.deepEqual(await page.locator("h2").allInnerTexts(), ["Time and space"]);
    await page.click("#curves button:text('Collections')");
    await settle(page);
    const chart = page.locator("#curves .chart");
    const smallest = await tipAt(chart, 0.01, 0.5);
    assert.deepEqual(smallest.slice(0, 2), ["A heap of 1.50 MB, 1.48× the peak", "semispace: runs out of memory"]);
    // All 9 MB fit in the largest heap, but not in half of it.
    assert.deepEqual((await tipAt(chart, 0.98, 0.5)).slice(1), ["semispace: 1", "mark-compact: 0"]);

    await page.click("#curves button.curve:has-text('semispace')");
    await settle(page);
    assert.deepEqual((await tipAt(chart, 0.98, 0.5)).slice(1), ["mark-compact: 0"]);
  }));

test("a page whose every run fails still draws, and fits a narrow window", () =>
  withPage(
    "sweep shop.hwt --gc generational --heap 1k,1m --barrier remembered-set,cards".split(" "),
    { viewport: { width: 360, height: 700 } },
    async (page) => {
      assert.deepEqual((await rows(page, "curves")).map((cells) => cells[1]), ["none", "none"]);
      assert.equal(await page.locator("#curves canvas").count(), 1);
      assert.ok(await page.$$eval("html, .table", (nodes) => nodes.every((node) => node.scrollWidth <= node.clientWidth)));
    },
  ));
