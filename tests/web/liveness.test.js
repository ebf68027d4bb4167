import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { rows, tipAt, withReport } from "./harness.js";

const VIEWS = fileURLToPath(new URL("../../examples/liveness/views.mop", import.meta.url));
const SMALL = [VIEWS, "--set", "size=10", "--gc", "liveness", "--curves", "none"];

test("the report has the bound, and plots each policy between reachability and the oracle", () =>
  withReport(SMALL, { viewport: { width: 380, height: 800 } }, async (page) => {
    assert.match(await page.innerText("#liveness p"), /the heap could be 7\d% smaller/);
    const names = (await rows(page, "liveness")).map(([name]) => name);
    assert.deepEqual([names[0], names[1], names.at(-1)], ["reachability", "full", "oracle"]);
    const plot = page.locator("#liveness .chart").last();
    assert.match((await tipAt(plot, 0.95, 0.9)).join(), /^full,.*KB saved, \+\d+% marking work$/);
    assert.equal((await tipAt(plot, 0.1, 0.02))[0], "reachability");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }));
