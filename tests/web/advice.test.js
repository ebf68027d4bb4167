import assert from "node:assert/strict";
import { test } from "node:test";
import { heapwright, rows, tipAt, withReport } from "./harness.js";

const quick = ["--gc", "none", "--curves", "none"];

test("the report opens with the verdict of advise, and shows its flags", () =>
  withReport(["shop.hwt", ...quick, "--max-pause", "50ms"], {}, async (page, stderr) => {
    const advice = JSON.parse(heapwright("advise", "shop.hwt", "--max-pause", "50ms", "--json").stdout);
    assert.equal(await page.locator(".points li").first().innerText(), advice.verdict);
    assert.ok(stderr.startsWith(`- ${advice.verdict}\n`));
    assert.deepEqual(
      await page.locator("#advice .flags").allInnerTexts(),
      [...advice.collectors, ...advice.concurrent_collectors].map((own) => own.flags.join(" ")),
    );
    assert.equal((await rows(page, "advice"))[0][1], `${(advice.collectors[0].min_heap_bytes >> 20).toFixed(2)} MB`);
    assert.match((await tipAt(page.locator("#advice .chart"), 0.4, 0.5))[1], /^\w+: [\d.]+% in pauses$/);
  }));
