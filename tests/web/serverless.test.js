import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { rows, tipAt, withPage, withReport } from "./harness.js";

const SERVERLESS = fileURLToPath(new URL("../../workloads/serverless.mop", import.meta.url));
const SMALL = ["--set", "size=1", "--set", "products=100", "--set", "threads=1", "--gc", "none", "--curves", "none"];

test("the model's page has the thesis's four figures", () =>
  withPage(["model"], {}, async (page) => {
    const tip = (id) => tipAt(page.locator(`#model-${id} .chart`), 0.5, 0.5);
    assert.deepEqual(await tip("productivity"), ["ρ = 3.00", "mark-sweep: 0.6667", "copy: 0.7143", "sogc: 0.7407"]);
    assert.equal((await tip("effectivity"))[3], "sogc: 0.2469");
    assert.deepEqual((await tip("rates")).slice(-3), ["sogc, low: 0.9662", "sogc, medium: 0.7407", "sogc, high: 0.2222"]);
    assert.deepEqual((await tip("setups")).slice(-2), ["sogc, optimistic: 0.8000", "sogc, pessimistic: 0.6061"]);
    assert.ok((await rows(page, "model-tables")).some((row) => row.join() === "copy overtakes sogc,4.000"));
  }));

test("with a trace it also charts that, and fits a phone", () =>
  withPage(["model", "shop.hwt"], { viewport: { width: 380, height: 800 } }, async (page) => {
    assert.equal(await page.locator("#model-trace .chart canvas").count(), 2);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }));

test("the report of a trace with requests shows what leaks, and how", () =>
  withReport([SERVERLESS, ...SMALL, "--set", "leak=10", "--skip", "100"], {}, async (page, stderr) => {
    assert.match(stderr, /10% of the requests let objects escape/);
    const [holder, [story, ...figures], ...others] = await rows(page, "requests");
    assert.match(story, /^Receipt.*90 through a store to Worker\.receipts.*kept by Function\.workers/);
    assert.match(holder.join(), /^Worker\.receipts.*,90,/);
    assert.deepEqual([figures[0], others], ["90", []]);
  }));
