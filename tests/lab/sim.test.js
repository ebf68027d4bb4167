import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, json, run, succeed } from "../text/harness.js";

// One object stays, and four of garbage pass by. The peak live size is 200.
writeFileSync(file("five.trace"), `a T1 O1 S100 N0\n+ T1 O1\n${[2, 3, 4, 5].map((id) => `a T1 O${id} S100 N0\n`).join("")}`);
succeed("generate", "-o", "made.hwt", "--events", "100000", "--live-size", "16k");

/** @param {string} line */
const words = (line) => ["sim", ...line.split(" ")];

/** @param {string} line */
const collections = (line) =>
  json(...words(line)).collections.map((/** @type {Record<string, unknown>} */ each) => [
    each.kind,
    each.cause,
    each.after_objects,
    each.live_objects,
    each.live_bytes,
  ]);

test("collections come where they are needed, and none at the end", () => {
  assert.deepEqual(collections("five.trace --gc mark-sweep --heap 300"), [["full", "allocation", 3, 1, 100]]);
  assert.deepEqual(collections("five.trace --gc semispace --heap 3x"), [["full", "allocation", 3, 1, 100]]);
  assert.deepEqual(collections("five.trace --gc mark-compact --heap 1k"), []);
  assert.deepEqual(collections("five.trace --gc mark-compact --heap 1k --final-collection"), [["full", "final", 5, 1, 100]]);
});

test("a watermark reads the same three ways", () => {
  for (const share of ["40%", "40", "0.4"]) {
    assert.deepEqual(collections(`five.trace --gc mark-sweep --heap 1000 --watermark ${share}`), [["full", "watermark", 4, 1, 100]]);
  }
});

test("the status tells the outcome", () => {
  for (const [line, status, outcome] of /** @type {const} */ ([
    ["five.trace --gc mark-compact --heap 1x --verify", 0, "ok"],
    ["five.trace --gc mark-compact --heap 199", 3, "out-of-memory"],
    ["made.hwt --gc generational --heap 3x --verify", 0, "ok"],
    ["made.hwt --gc generational --heap 3x --barrier none --verify", 1, "verify-failed"],
  ])) {
    assert.equal(run(...words(line)).status, status, line);
    assert.equal(json(...words(line)).outcome, outcome, line);
  }
});

test("a multiple is of the peak live size in the chosen layout", () => {
  assert.equal(json(...words("five.trace --gc semispace --heap 2.5x")).heap_bytes, 500);
  // 84 bytes of data and a header of 8, aligned.
  assert.equal(json(...words("five.trace --gc semispace --heap 2x --layout compact")).heap_bytes, 4 * 96);
});

test("the table, the JSON and the CSV agree", () => {
  const args = words("made.hwt --gc generational --heap 2x --costs pause=1000000,mark=0");
  const { totals, collections: listed, costs_ns } = json(...args);
  assert.deepEqual([costs_ns.pause, costs_ns.mark], [1e6, 0]);
  const [heading, ...lines] = run(...args, "--csv").stdout.trimEnd().split("\n");
  const rows = lines.map((line) => Object.fromEntries(line.split(",").map((cell, i) => [heading.split(",")[i], cell])));
  const total = rows.pop();
  assert.deepEqual([total?.kind, Number(total?.bytes_freed)], ["total", totals.bytes_freed]);
  assert.equal(rows.length, totals.collection_count);
  rows.forEach((row, i) => assert.deepEqual([row.scope, Number(row.live_bytes)], [listed[i].scope, listed[i].live_bytes]));
  assert.match(run(...args).stdout, new RegExp(`${totals.minor_collections} minor, ${totals.full_collections} full`));
  assert.match(run(...args).stdout, /more; --all lists them/);
  assert.doesNotMatch(run(...args, "--all").stdout, /more; --all lists them/);
});

test("bad usage gets status 2 and the cause", () => {
  for (const [flags, message] of /** @type {const} */ ([
    ["--gc marksweep --heap 1k", /no collector 'marksweep'; there are mark-sweep/],
    ["--gc semispace --heap lots", /--heap: /],
    ["--gc semispace --heap 1k --allocator best", /--allocator: 'best' is not one of first-fit/],
    ["--gc semispace --heap 1k --nursery 100", /--nursery does not apply to semispace/],
    ["--gc generational --heap 1k --nursery 1k", /smaller than the heap/],
    ["--gc generational --heap 1k --barrier snapshot", /generational has no snapshot barrier/],
    ["--gc immix --heap 1k --allocator first-fit", /only --allocator bump/],
    ["--gc regions --heap 1k --region-size 100", /power of two/],
    ["--gc regions --heap 1g --region-size 8", /too small/],
    ["--gc concurrent --heap 1k --mark-rate 2,5", /'2,5' is not a number/],
    ["--gc semispace --heap 1k --watermark 1", /1% or 100%/],
    ["--gc semispace --heap 1k --watermark 0", /above 0%/],
    ["--gc semispace --heap 1k --costs mark", /NAME=NANOSECONDS/],
    ["--gc semispace --heap 1k --json --csv", /one of --json and --csv/],
  ])) {
    const { status, stdout, stderr } = run(...words(`five.trace ${flags}`));
    assert.deepEqual([status, stdout], [2, ""], flags);
    assert.match(stderr, message);
  }
});
