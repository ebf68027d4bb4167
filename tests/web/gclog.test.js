import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, rows, settle, tipAt, withPage, withReport } from "./harness.js";

const MB = 1 << 20;
const MARKUP = "</script><img src=x onerror=alert()>";
const report = ["shop.hwt", "--gc", "none"];

writeFileSync(
  file("gc.log"),
  `[0.005s][info][gc] Using Serial
[1.000s][info][gc] GC(0) Pause Young (Allocation Failure) 30M->10M(64M) 10.000ms
[2.000s][info][gc] GC(1) Pause Full (${MARKUP}) 40M->8M(64M) 30.000ms
`,
);

test("the report charts a log beside a prediction", () => {
  const collections = [{ kind: "minor", clock: 28 * MB, before_bytes: 28 * MB, after_bytes: 9 * MB }];
  const counts = { minor_collections: 1, full_collections: 0, allocated_bytes: 66 * MB };
  const prediction = { collector: "serial", outcome: "ok", flags: [MARKUP], ...counts, collections };
  writeFileSync(file("p.json"), JSON.stringify(prediction));
  return withReport([...report, "--gc-log", "gc.log", "--prediction", "p.json"], {}, async (page, stderr) => {
    assert.match(stderr, /2 collections by Serial in 2\.00 s\. They stopped the program for 40\.0 ms/);
    assert.deepEqual(await page.locator("#gc-log .figure strong").allInnerTexts(), ["98.00%", "30.0 ms", "8.00 MB"]);
    const charts = page.locator("#gc-log .chart");
    assert.deepEqual(await tipAt(charts.nth(0), 0.5, 0.5), ["30.0 MB → 10.0 MB", "at 1.000 s"]);
    assert.deepEqual(await tipAt(charts.nth(1), 0.95, 0.5), ["30.0 ms", `Full: ${MARKUP}`, "at 1.970 s"]);
    assert.deepEqual((await rows(page, "gc-log-prediction")).slice(0, 4), [
      ["Young collections", "1", "1", "0%"],
      ["Full collections", "0", "1", "-100.0%"],
      ["Allocated", "66.0 MB", "60.0 MB", "+10.0%"],
      ["Promoted", "unknown", "unknown", "-"],
    ]);
    assert.deepEqual(await tipAt(page.locator("#gc-log-prediction .chart"), 0.5, 0.5), [
      "Logged: 30.0 MB → 10.0 MB, after 30.0 MB of allocation",
      "Predicted: 28.0 MB → 9.00 MB, after 28.0 MB of allocation",
    ]);
  });
});

test("a log has a page of its own, which fits a phone and keeps a long run's outlier", () => {
  const line = (/** @type {unknown} */ _, /** @type {number} */ id) =>
    `[${id + 1}.000s][info][gc] GC(${id}) Pause Young (Cause ${id}) 30M->10M(64M) ${id === 12345 ? 700 : 1}.0ms\n`;
  writeFileSync(file("long.log"), Array.from({ length: 50_000 }, line).join(""));
  return withPage(["gclog", "gc.log", "long.log"], { viewport: { width: 380, height: 800 } }, async (page) => {
    assert.deepEqual(await page.locator("h2").allInnerTexts(), ["GC log"]);
    assert.ok((await page.locator("#data").evaluate((node) => node.textContent?.length ?? NaN)) < 400_000);
    await page.getByRole("button", { name: "Run 2" }).click();
    await settle(page);
    assert.equal(await page.getByRole("img", { name: "Pauses, of which the longest takes 700 ms" }).count(), 1);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  });
});

test("a log without times or pauses says so, and is still charted", () => {
  const bare = "GC(0) Garbage Collection (Warmup) 120M(2%)->60M(1%)\nAllocation Stall (main) 5.0ms\n";
  writeFileSync(file("bare.log"), bare);
  return withPage(["gclog", "bare.log"], {}, async (page) => {
    assert.match(await page.locator(".caveats").innerText(), /collections without their pauses[^]*without times/);
    assert.deepEqual(await tipAt(page.locator(".chart").nth(1), 0.5, 0.5), ["5.00 ms", "Allocation stall", "number 1"]);
  });
});
