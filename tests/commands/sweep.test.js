import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { test } from "node:test";
import { file, folder, json, run, succeed } from "../text/harness.js";

/** @param {string} line */
const words = (line) => line.split(" ");

/**
 * A text trace of objects without references.
 * @param {string} steps "100" allocates so many bytes, "+100" holds them too, and "-1" lets the first object go
 */
function script(steps) {
  let id = 0;
  const lines = words(steps).map((step) =>
    step[0] === "-" ? `- T1 O${-step}\n` : `a T1 O${++id} S${Number(step)} N0\n${step[0] === "+" ? `+ T1 O${id}\n` : ""}`,
  );
  return lines.join("");
}

// The peak live size is 200.
writeFileSync(file("five.trace"), script("+100 100 100 100 100"));
succeed(...words("generate -o made.hwt --events 100000 --live-size 16k"));
succeed(...words("generate -o other.hwt --events 100000 --live-size 16k --seed 2"));

test("a sweep has a run for each collector and heap, with counts worked out on paper", () => {
  const { runs } = json(...words("sweep five.trace --gc mark-compact,semispace --heap 1x,300,3x"));
  assert.deepEqual(
    runs.map((/** @type {Record<string, unknown>} */ each) => [each.gc, each.heap_bytes, each.outcome, each.collection_count]),
    [
      ["mark-compact", 200, "ok", 3],
      ["mark-compact", 300, "ok", 1],
      ["mark-compact", 600, "ok", 0],
      ["semispace", 200, "out-of-memory", 1],
      ["semispace", 300, "out-of-memory", 1],
      ["semispace", 600, "ok", 1],
    ],
  );
});

test("each run is what sim gives, and a flag multiplies only the collectors that use it", () => {
  const shared = "--costs mark=3 --final-collection";
  const { runs, skipped } = json(
    ...words(`sweep made.hwt --gc mark-sweep,semispace,generational --heap 1.2x,3x --nursery 0.5x,2x --layout traced,compact ${shared}`),
  );
  assert.equal(runs.length, 4 + 4 + 6);
  assert.match(skipped[0], /--nursery .* must be smaller than the heap/);
  for (const { gc, heap_bytes, choices, collection_count, peak_live_bytes, ...rest } of runs) {
    const flags = Object.entries(choices).flatMap(([flag, value]) => [`--${flag}`, value]);
    const alone = json(...words(`sim made.hwt --gc ${gc} --heap ${heap_bytes} ${shared}`), ...flags);
    for (const [key, value] of Object.entries(rest)) assert.deepEqual(value, alone[key], `${gc} ${flags}: ${key}`);
    assert.equal(collection_count, alone.collections.length);
    assert.ok([1.2, 3].some((multiple) => Math.ceil(multiple * peak_live_bytes) === heap_bytes));
  }
});

test("threads, memory and replaying change no figure", () => {
  const line = "sweep made.hwt --gc all --heap 1.5x..4x:3 --json";
  const outputs = ["-j 1", "-j 5", "--memory 1k", "--replay"].map((flags) => run(...words(`${line} ${flags}`)).stdout);
  assert.equal(JSON.parse(outputs[0]).runs.length, 30);
  assert.equal(new Set(outputs).size, 1);
});

test("the table, the JSON and the CSV agree", () => {
  const args = words("sweep made.hwt --gc semispace,generational --heap 1.5x,3x --tenuring-age 1,3 --cache-levels 4k:2");
  const { runs } = json(...args);
  const [heading, ...lines] = run(...args, "--csv").stdout.trimEnd().split("\n").map((line) => line.split(","));
  const table = run(...args).stdout.split("\n");
  assert.equal(lines.length, 6);
  lines.forEach((cells, index) => {
    const row = Object.fromEntries(cells.map((cell, column) => [heading[column], cell]));
    const { gc, choices, outcome, totals, cache } = runs[index];
    assert.deepEqual(
      [row.gc, row["tenuring-age"], row.outcome, Number(row.pause_ms), Number(row.l1_program_misses)],
      [gc, choices["tenuring-age"] ?? "", outcome, totals.pause_ms, cache.levels[0].program.misses],
    );
    const figures = outcome === "ok" ? `${totals.minor_collections} +${totals.full_collections} .* ok` : "- +- .* out-of-memory after";
    assert.match(table[index + 1], new RegExp(`^${gc} .*x +${figures}`));
  });
});

test("running out is a result, and failing verification is a failure", () => {
  assert.equal(run(...words("sweep five.trace --gc semispace --heap 1x")).status, 0);
  for (const command of ["sweep made.hwt --heap 3x", "minheap made.hwt"]) {
    const { status, stderr } = run(...words(`${command} --gc generational --barrier none`));
    assert.equal(status, 1);
    assert.match(stderr, /which is reachable/);
  }
});

test("minheap is exact for the compacting collectors", () => {
  for (const [name, size] of [["mark-compact", 200], ["semispace", 400]]) {
    const { min_heap_bytes, exact, trials } = json(...words(`minheap five.trace --gc ${name}`));
    assert.deepEqual([min_heap_bytes, exact, trials], [size, true, []]);
  }
  assert.match(run(...words("minheap five.trace --gc semispace")).stdout, /400 bytes, 2\.00x the peak\n\nExact/);
});

test("minheap tells of a larger heap that fails", () => {
  // The garbage goes round the heap, and the second survivor lands where it stops. In heaps from 1,000 to 1,199
  // that is at 600 or 500, which leaves the last object no room on either side. All others from 800 are enough.
  writeFileSync(file("holes.trace"), script(`+100 ${"100 ".repeat(14)}+100 +600`));
  const found = json(...words("minheap holes.trace --gc mark-sweep --exhaustive"));
  assert.deepEqual([found.min_heap_bytes, found.exact, found.failure_below_bytes], [800, false, null]);
  assert.ok(found.trials.length > 65);
  for (const { heap_bytes, outcome } of found.trials) {
    assert.equal(outcome, heap_bytes >= 1000 && heap_bytes < 1200 ? "out-of-memory" : "ok", heap_bytes);
  }
  assert.ok(found.failure_above_bytes >= 1188 && found.failure_above_bytes < 1200);
  assert.match(found.guarantee, /A larger heap is not always enough: it also runs out in 1\.1\d KB/);
});

test("bad usage gets status 2 and the cause, and leaves an earlier page whole", () => {
  writeFileSync(file("earlier.html"), "earlier");
  for (const [flags, message] of /** @type {const} */ ([
    ["--gc semispace,marksweep --heap 2x", /--gc: there is no collector 'marksweep'/],
    ["--gc semispace, --heap 2x", /--gc: .* an empty item/],
    ["--gc semispace --heap 2,5x", /--heap: '2,5x' is ambiguous/],
    ["--gc semispace --heap 2x,lots", /--heap: 'lots' is not a size/],
    ["--gc semispace --heap 4x..2x", /not a range/],
    ["--gc semispace --heap 2x..1g", /not a range/],
    ["--gc all --heap 1x..9x:2000", /\d\d000 combinations, and the limit is 10,000/],
    ["--gc semispace --heap 2x --nursery 100", /--nursery applies to none of the collectors/],
    ["--gc regions --heap 2x --region-size 128,100", /no run can have --region-size 100: .*power of two/],
    ["--gc semispace --heap 2x --order depth-first,sideways", /--order: 'sideways' is not one of/],
    ["--gc semispace --heap 2x --watermark 0,50", /above 0%/],
    ["--gc semispace --heap 2x -j 0", /--jobs: /],
    ["--gc semispace --heap 2x --json --csv", /one of --json and --csv/],
  ])) {
    const { status, stdout, stderr } = run(...words(`sweep five.trace -o earlier.html ${flags}`));
    assert.deepEqual([status, stdout], [2, ""], flags);
    assert.match(stderr, message);
  }
  assert.equal(readFileSync(file("earlier.html"), "utf8"), "earlier");
  assert.match(run(...words("sweep five.trace --gc semispace --heap 2x -o five.trace")).stderr, /would replace an input/);
  assert.match(run(...words("minheap five.trace --gc semispace --nursery 9")).stderr, /does not apply/);
  assert.match(run(...words("minheap five.trace --gc immix --precision 0")).stderr, /from 0\.1% to 50%/);
});

const PROGRAM = resolve(String(process.env.HEAPWRIGHT));

/**
 * Real processes on this machine, which talk through shared memory.
 * @param {string[]} args
 */
function mpirun(...args) {
  const flags = words("--allow-run-as-root --oversubscribe --timeout 60 --mca btl self,vader --mca pml ob1");
  const outcome = spawnSync("mpirun", [...flags, ...args], { cwd: folder, encoding: "utf8" });
  assert.ifError(outcome.error);
  return outcome;
}

/** @param {string} stderr */
const messages = (stderr) => stderr.match(/^(heapwright|Warning): .*/gm) ?? [];

test("under mpirun the output is the same, and comes once", () => {
  for (const line of [
    "sweep made.hwt --gc all --heap 1.2x,3x --cache-levels 4k:2 --json -o ranks.html",
    "minheap made.hwt --gc immix --precision 5% --json",
  ]) {
    const { status, stdout, stderr } = mpirun("-np", "3", PROGRAM, ...words(line));
    assert.deepEqual([status, messages(stderr)], [0, []]);
    assert.ok(existsSync(file("ranks.html")));
    assert.equal(stdout, run(...words(line)).stdout);
  }
});

test("under mpirun an error comes once, and names a rank that had it alone", () => {
  const on = (/** @type {string} */ trace) => ["-np", "1", PROGRAM, ...words(`sweep ${trace} --gc all --heap 3x`)];
  for (const [args, message] of /** @type {[string[], RegExp][]} */ ([
    [["-np", "3", PROGRAM, "sweep", "--nonsense"], /^heapwright: there is no flag .--nonsense/],
    [[...on("made.hwt"), ":", ...on("absent.hwt")], /^heapwright: rank 1: absent\.hwt: /],
    [[...on("made.hwt"), ":", ...on("other.hwt")], /^heapwright: rank 1 has another trace/],
  ])) {
    const { status, stdout, stderr } = mpirun(...args);
    assert.deepEqual([status, stdout, messages(stderr).length], [2, "", 1], stderr);
    assert.match(messages(stderr).join(), message);
  }
});

test("under mpirun a rank that is killed ends the job, with no results", () => {
  const line = [PROGRAM, ...words("sweep endless.hwt --gc all --heap 3x")];
  // Rank 1 waits for ever to open a pipe, while rank 0 waits for it in an exchange.
  assert.equal(spawnSync("mkfifo", [file("endless.hwt")]).status, 0);
  const healthy = line.map((word) => word.replace("endless.hwt", "made.hwt"));
  const { status, stdout } = mpirun("-np", "1", ...healthy, ":", "-np", "1", ...words("timeout -s KILL 1.5"), ...line);
  assert.deepEqual([status, stdout], [128 + 9, ""]);
});

test("the program needs no MPI, and without it rank 0 works alone", () => {
  assert.doesNotMatch(spawnSync("ldd", [PROGRAM], { encoding: "utf8" }).stdout, /libmpi/);
  mkdirSync(file("bin"));
  copyFileSync(PROGRAM, file("bin/heapwright"));
  const line = words("sweep five.trace --gc semispace --heap 2x,3x");
  const { status, stdout, stderr } = mpirun("-np", "2", file("bin/heapwright"), ...line);
  assert.deepEqual([status, stdout], [0, run(...line).stdout]);
  assert.match(messages(stderr).join("\n"), /^Warning: rank 0 does all the work.*without Open MPI.*$/);
});
