// Usage: HEAPWRIGHT=build/bin/heapwright node tests/gclog/real_logs.js FOLDER
// Checks gclog against logs from other projects. FOLDER has them, a SOURCES.md with a table of their pause counts
// and totals, and small hard ones under cases/.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { file, json, succeed } from "../text/harness.js";

/** @param {string} name */
const path = (name) => resolve(process.argv[2], name);
/** @param {string} folder */
const logsIn = (folder) => readdirSync(path(folder)).filter((name) => name.endsWith(".log"));

const stated = new Map(
  [...readFileSync(path("SOURCES.md"), "utf8").matchAll(/^\| (\S+) \|.*\| [UESGN] \| (\S+) \| (\S+) \|/gm)].map(
    ([, name, count, total]) => [name, [JSON.parse(count), JSON.parse(total)]],
  ),
);

for (const name of logsIn(".")) {
  test(name, () => {
    const log = json("gclog", path(name), "-o", "log.html");
    assert.deepEqual([log.pause_count, log.pause_total_ms], stated.get(name));
    assert.equal(log.runs, 1);
    const collector = /serial|parallel|g1|cms|zgc|shenandoah|go|v8|node|rotated/.exec(name)?.[0] ?? "";
    assert.equal(log.collector, { node: "v8", rotated: "cms" }[collector] ?? collector);
  });
}

test("a rotated set is one run, in either order or concatenated", () => {
  const parts = ["jdk8-rotated-part1.log", "jdk8-rotated-part2.log"].map(path);
  const whole = json("gclog", ...parts);
  assert.deepEqual([whole.runs, whole.pause_count, whole.pause_total_ms], [1, 170, 1230.1539]);
  assert.deepEqual(json("gclog", parts[1], parts[0]), whole);
  for (const order of [parts, [parts[1], parts[0]]]) {
    writeFileSync(file("all.log"), order.map((part) => readFileSync(part, "utf8")).join("\n"));
    assert.deepEqual({ ...json("gclog", "all.log"), each_run: [] }, { ...whole, each_run: [] });
  }
});

test("stalls and cycles that the notes state", () => {
  const zgc = json("gclog", path("ujl-zgc-causes.log"));
  assert.deepEqual([zgc.allocation_stalls.count + zgc.relocation_stalls.count, zgc.cycle_count], [14, 1]);
  assert.equal(json("gclog", path("go19-gctrace.log")).cycle_count, 635);
  const serial = json("gclog", path("ujl-serial-defaults.log"));
  assert.deepEqual([serial.minor_collections, serial.full_collections], [8, 3]);
  assert.equal(json("gclog", path("ujl-cms-truncated.log")).unfinished_pauses, 1);
});

/** @type {Record<string, Record<string, unknown>>} */
const CASES = {
  "hostname-and-tid.log": { pause_count: 1, pause_total_ms: 12.5, elapsed_s: 2.1 },
  "no-uptime.log": { pause_count: 2, elapsed_s: 10.1 },
  "decimal-comma.log": { pause_count: 1, pause_total_ms: 12, elapsed_s: 2.512 },
  "restart.log": { runs: 2, pause_count: 2, elapsed_s: 1.003 },
  "minor-inside-major.log": { cycle_count: 2 },
  "zgc-no-details.log": { cycle_count: 1, pause_count: null, pause_total_ms: null, pause_max_ms: null },
  "header-only.log": { collector: "parallel", cycle_count: 0, pause_count: 0 },
};

for (const name of logsIn("cases")) {
  test(`cases/${name}`, () => {
    const log = json("gclog", path(`cases/${name}`));
    for (const [key, value] of Object.entries(CASES[name])) assert.equal(log[key], value, key);
    succeed("gclog", path(`cases/${name}`), "-o", "log.html");
  });
}
