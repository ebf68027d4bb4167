// Usage: HEAPWRIGHT=build/bin/heapwright node tests/text/garcosim.js FOLDER
// Compares heapwright with the results of the original simulator. FOLDER has its traces, and an expected.json
// with each run's collections and an independent count of what was reachable at each.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { file, json } from "./harness.js";

/**
 * @typedef {[objects: number, bytes: number]} Volume
 * @typedef {{flags: string, heap: number, status: string, gcs: {line: number, reachable: Volume}[]}} Run
 * @type {{traces: {trace: string, allocated: Volume, reachable_at_end: Volume, runs: Run[]}[]}}
 */
const expected = JSON.parse(readFileSync(resolve(process.argv[2], "expected.json"), "utf8"));

/** The original's flags, ours, and whether both collect at the same allocations. */
const POLICIES = /** @type {const} */ ([
  ["-c markSweep -a basic", "--gc mark-sweep --allocator first-fit", true],
  ["-c markSweep -a nextFit", "--gc mark-sweep --allocator next-fit", true],
  ["-c traversal -t breadthFirst", "--gc semispace --order breadth-first", true],
  ["-c traversal -t depthFirst", "--gc semispace --order depth-first", true],
  ["-c recycler", "--gc refcount --cycles trial-deletion --allocator next-fit", false],
  ["-c markSweep -wb referenceCounting", "--gc refcount --cycles backup-trace --allocator next-fit", false],
  ["-c balanced", "--gc regions", false],
]);

for (const { trace, allocated, reachable_at_end, runs } of expected.traces) {
  const path = resolve(process.argv[2], trace);
  const lines = readFileSync(path, "utf8").split("\n");

  test(`${trace}: what is reachable at each of the original's collections`, () => {
    const info = json("info", path);
    assert.deepEqual([info.objects, info.allocated_bytes], allocated);
    assert.deepEqual([info.live_objects_at_end, info.live_bytes_at_end], reachable_at_end);
    for (const [line, reachable] of new Map(
      runs.flatMap((run) => run.gcs.map((gc) => [gc.line, gc.reachable])),
    )) {
      writeFileSync(file("start.trace"), lines.slice(0, line - 1).join("\n"));
      const start = json("info", "start.trace");
      assert.deepEqual([start.live_objects_at_end, start.live_bytes_at_end], reachable, `line ${line}`);
    }
  });

  for (const run of runs) {
    const [, flags, inStep] =
      POLICIES.find(([theirs]) => run.flags.startsWith(theirs)) ?? assert.fail(run.flags);
    if (!inStep && run.status !== "ok") continue;
    test(`${trace}: ${run.flags}`, () => {
      /** @type {{outcome: string, collections: {after_objects: number, live_objects: number, live_bytes: number}[]}} */
      const ours = json(
        "sim",
        path,
        ...flags.split(" "),
        "--heap",
        `${run.heap}`,
        "--final-collection",
        "--verify",
      );
      assert.equal(ours.outcome, run.status.replaceAll("_", "-"));
      const found = ours.collections.map((gc) => [gc.after_objects, gc.live_objects, gc.live_bytes]);
      const wanted = run.gcs.map(({ line, reachable }) => [
        lines.slice(0, line - 1).filter((text) => text.startsWith("a")).length,
        ...reachable,
      ]);
      assert.deepEqual(found.slice(inStep ? 0 : -1), wanted.slice(inStep ? 0 : -1));
    });
  }
}
