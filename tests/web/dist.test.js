import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { heapwright, rows, settle, tipAt, withPage } from "./harness.js";

const RELAY = ["dist", fileURLToPath(new URL("../../examples/relay.mop", import.meta.url)), "--set", "moves=100"];

test("the page of dist has the table against C1, the traffic and the scaling, with the figures of --json", () =>
  withPage([...RELAY, "--barrier", "c3,c1"], {}, async (page) => {
    const [c3, c1] = JSON.parse(heapwright(...RELAY, "--barrier", "c3,c1", "--scaling", "256", "--json").stdout).runs;
    const [first, second] = await rows(page, "dist-barriers");
    assert.equal(first[3], `${((100 * c3.remembered_peak) / c1.remembered_peak).toFixed(1)} ${c3.remembered_peak}`);
    assert.match(second[1], /^100\.0 /);

    await page.click("#dist-traffic button:text('c1')");
    const link = await page.locator("#dist-traffic .link").nth(8 + 2).getAttribute("title");
    assert.equal(link, `From node 1 to node 2: ${c1.traffic[1][2].toLocaleString("en")} messages`);

    await page.click("#dist-scaling button:text-is('Messages')");
    await settle(page);
    const tip = await tipAt(page.locator("#dist-scaling .chart"), 0.98, 0.5);
    assert.deepEqual(tip.slice(0, 2), ["256 nodes", `c3: ${c3.scaling[0].messages.toLocaleString("en")}`]);
  }));

test("a large cluster and a lossy barrier fit a narrow window", () =>
  withPage(
    [...RELAY, ..."--nodes 100 --barrier c3/scan/card,none --scaling 2,4".split(" ")],
    { viewport: { width: 360, height: 700 } },
    async (page) => {
      assert.match((await rows(page, "dist-barriers"))[1][0], /unsound.*freed while reachable/);
      assert.equal(await page.locator("#dist-traffic .link").count(), 25 * 25);
      assert.ok(await page.$$eval("html, .table", (nodes) => nodes.every((node) => node.scrollWidth <= node.clientWidth)));
    },
  ));
