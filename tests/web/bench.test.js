import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { file, heapwright, rows, settle, tipAt, withPage } from "./harness.js";

const STORED = fileURLToPath(new URL("../stored/results.jsonl", import.meta.url));

test("a study's page draws every curve, and shows names as text", () => {
  writeFileSync(file("named.jsonl"), readFileSync(STORED, "utf8").replaceAll('"runtime":"go"', '"runtime":"<b>go"').replace('"name":"go"', '"name":"<b>go"'));
  const { results } = JSON.parse(heapwright("bench", "named.jsonl", "--json").stdout);
  return withPage(["bench", "named.jsonl"], { viewport: { width: 400, height: 800 } }, async (page) => {
    const titles = ["Results", "Claims", "Time and space", "Pauses and latency", "Scaling with data", "Scaling with threads"];
    assert.deepEqual(await page.locator("h2").allInnerTexts(), [...titles, "Every measure", "Set-up"]);
    assert.deepEqual((await rows(page, "results")).map(([name]) => name), results.map((each) => each.series));
    assert.equal(await page.locator("#distributions canvas").count(), 4);
    assert.ok(await page.$eval("html", (node) => node.scrollWidth <= node.clientWidth));

    await page.locator("#data-scaling").getByLabel("Measure").selectOption("Events");
    await settle(page);
    const most = Math.max(...results.map((each) => each.size));
    const [heading, ...values] = await tipAt(page.locator("#data-scaling .chart"), 0.97, 0.5);
    assert.equal(heading, `Data size: ${most}`);
    assert.ok(values.some((line) => line.startsWith(`<b>go: ${most} (`)), values.join());
    assert.equal(await page.locator("main b").count(), 0);
  });
});

test("two studies' page marks what rose", () => {
  const slower = readFileSync(STORED, "utf8").replace(/"wall_s":([\d.e-]+)/g, (_, time) => `"wall_s":${1000 * time}`);
  writeFileSync(file("slower.jsonl"), slower);
  return withPage(["compare", STORED, "slower.jsonl"], {}, async (page) => {
    const verdicts = async () => new Set((await rows(page, "changes")).map((cells) => cells.at(-1)).filter(Boolean));
    assert.deepEqual(await verdicts(), new Set(["higher"]));
    await page.getByLabel("Measure").selectOption("CPU time");
    assert.deepEqual(await verdicts(), new Set(["within the noise"]));
  });
});
