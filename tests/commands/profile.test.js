// `profile` and `heap`, on recordings of programs whose waste is known.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { totalmem } from "node:os";
import { test } from "node:test";
import { file, json, run } from "../text/harness.js";
import { compile, disguise, EXAMPLES, HOSTILE, plantedLine, record } from "./planted.js";

const MB = 1 << 20;
const classes = file("classes");
compile(classes);

const PLANTED = {
  NeverUsed: "never-used",
  TooEarly: "allocated-too-early",
  HeldTooLong: "held-too-long",
  Leak: "leak",
};
for (const program of Object.keys(PLANTED)) record(file(`${program}.hwt`), classes, [program]);

/** @type {(actual: number, expected: number, share: number) => void} */
const near = (actual, expected, share) =>
  assert.ok(Math.abs(actual - expected) <= share * expected, `${actual} is not near ${expected}`);

/** @param {{ average_bytes: Record<string, number> }} profile */
const averageLive = (profile) => Object.values(profile.average_bytes).reduce((sum, bytes) => sum + bytes);

for (const [program, kind] of Object.entries(PLANTED)) {
  test(`${program} has one finding, at the planted line`, () => {
    const { findings, sites } = json("profile", `${program}.hwt`);
    const place = [`${program}.java`, plantedLine(program)];
    assert.deepEqual(
      findings.map((/** @type {any} */ it) => [it.kind, it.file, it.line]),
      [[kind, ...place]],
    );
    if (kind !== "allocated-too-early") assert.deepEqual([sites[0].file, sites[0].line], place);
  });
}

test("a clean program has none", () => {
  const { stdout } = run("profile", record(file("Clean.hwt"), classes, ["Clean"]));
  assert.match(stdout, /^Live +8\.\d+ MB.*\n\nNo findings/m);
});

test("the fix saves what was predicted, between the lines that were named", () => {
  const before = json("profile", "HeldTooLong.hwt");
  const after = json("profile", record(file("fixed.hwt"), classes, ["HeldTooLong", "fix"]));
  const [finding] = before.findings;
  near(before.peak_live_bytes - after.peak_live_bytes, finding.peak_saving_bytes, 0.02);
  near(averageLive(before) - averageLive(after), finding.average_saving_bytes, 0.02);
  assert.deepEqual(after.findings, []);
  assert.deepEqual(finding.holders, ["HeldTooLong$Server.plan"]);
  assert.deepEqual([finding.last_use_after.line, finding.last_use_before.line], [31, 35]);
});

test("making a table later does not lower a peak at its use", () => {
  assert.ok(json("profile", "TooEarly.hwt").findings[0].peak_saving_bytes < MB / 10);
});

test("a leak has its chain, its source line and its stacks", () => {
  const { stdout } = run("profile", "Leak.hwt", "--source", EXAMPLES);
  assert.match(stdout, /kept by Leak\.CACHE → Leak\$Cache\.entries → HashMap\.table\[\] → Node\.value\n/);
  assert.match(stdout, /\d+ \| int\[\] result = new int\[256\]/);

  const { contexts, frames, sites, findings } = json("profile", "Leak.hwt");
  assert.ok(findings[0].peak_saving_bytes > 10_000 * 1040);
  const pages = contexts.filter((/** @type {any} */ it) => sites[it.site].method === "Requests.page");
  assert.deepEqual(
    pages.map((/** @type {any} */ it) => [it.objects, it.frames.map((/** @type {number} */ at) => frames[at].method)]),
    [[20_000, ["Leak.main", "Requests.serve", "Requests.page"]]],
  );
});

test("each table has its heading and the planted row first", () => {
  for (const [by, row] of Object.entries({
    site: /Site\n.* byte\[\] at NeverUsed\$Connection\.<init>/,
    CLASS: /Class\n.* byte\[\]\n/,
    line: /application\n.*NeverUsed\.java:4\), chiefly byte\[\]/,
    context: /context\n.* 100 +byte\[\]\n +at NeverUsed\$Connection\.<init>.*\n +at NeverUsed\.main/,
    holder: /structures\n.* NeverUsed\$Connection\.upload\n/,
    object: /Object\n.* byte\[\] at NeverUsed.*\n +64\.0 KB; .* never used/,
  })) {
    assert.match(run("profile", "NeverUsed.hwt", "--by", by, "--top", "1").stdout, row);
  }
});

test("two recordings agree within 1%", () => {
  const [first, second] = ["Leak.hwt", record(file("again.hwt"), classes, ["Leak"])].map((it) => json("profile", it));
  near(second.peak_live_bytes, first.peak_live_bytes, 0.01);
  near(second.drag, first.drag, 0.01);
});

test("--uses-of gives those classes the same waste from fewer events", () => {
  const narrow = record(
    file("narrow.hwt"),
    classes,
    ["HeldTooLong"],
    ["--uses-of", "HeldTooLong", "--merge-span", "64k"],
  );
  const [whole, part] = ["HeldTooLong.hwt", narrow].map((trace) => json("profile", trace).classes);
  const isNode = (/** @type {{ name: string }} */ type) => type.name === "HeldTooLong$Node";
  assert.deepEqual(part.map((/** @type {any} */ it) => it.name).sort(), ["HeldTooLong$Node", "HeldTooLong$Server"]);
  near(part.find(isNode).drag, whole.find(isNode).drag, 0.01);
  assert.ok(json("info", narrow).events < json("info", "HeldTooLong.hwt").events);
  assert.equal(json("info", narrow).merge_span_bytes, 65536);
});

test("heap shows the peak, and any other time", () => {
  const info = json("info", "Leak.hwt");
  const peak = json("heap", "Leak.hwt");
  assert.deepEqual([peak.live_bytes, peak.live_objects], [info.peak_live_bytes, info.peak_live_objects]);
  assert.equal(json("heap", "Leak.hwt", "--at", "END").live_bytes, info.live_bytes_at_end);

  const midway = json("heap", "Leak.hwt", "--at", "50%");
  const path = midway.tree.slice(0, 5);
  assert.deepEqual(
    path.map((/** @type {any} */ it) => it.reference),
    ["Leak.CACHE", "Leak$Cache.entries", "HashMap.table", "[]", "Node.value"],
  );
  near(path[4].objects, 5000, 0.02);
  assert.equal(path[4].retained_bytes, path[4].objects * 1040);
  assert.deepEqual(json("heap", "Leak.hwt", "--at", String(midway.after_bytes)), midway);
  near(json("heap", "Leak.hwt", "--at", "2x").after_bytes, 2 * info.peak_live_bytes, 0.01);
  assert.match(run("heap", "Leak.hwt", "--only", "nothing").stderr, /passes the filters/);
  assert.ok(json("heap", "Leak.hwt", "--at-time", "0s").after_bytes <= info.allocated_bytes);
});

test("a trace without uses has a heap but no profile", () => {
  const lean = record(file("lean.hwt"), classes, ["Leak", "a b", "", "100%"], ["--no-uses"]);
  const { status, stderr } = run("profile", lean);
  assert.equal(status, 2);
  assert.match(stderr, /lean\.hwt: .* without --no-uses/);
  const { phases, holders, tree } = json("heap", lean);
  assert.deepEqual([phases, holders, tree[0].reference], [null, [], "Leak.CACHE"]);

  const { properties } = json("info", lean);
  assert.deepEqual(properties.arguments.split(" ").map(decodeURIComponent).slice(-4), ["Leak", "a b", "", "100%"]);
  assert.equal(properties.directory, process.cwd());
  assert.ok(properties.processors >= 1 && properties.memory_bytes <= totalmem());
  // The program touches 80 MB of its heap, so a sum that had the heap in it would be over this.
  assert.ok(properties.non_heap_bytes > 10 * MB && properties.non_heap_bytes < 70 * MB, properties.non_heap_bytes);
});

test("hostile names stay text", () => {
  disguise(classes, file("disguised"));
  const trace = record(file("hostile.hwt"), file("disguised"), ["Leak"]);
  const [finding] = json("profile", trace).findings;
  assert.deepEqual(
    [finding.file, finding.holders],
    [HOSTILE["Leak.java"], [`${HOSTILE.Leak$Cache}.${HOSTILE.entries}`]],
  );
  for (const words of [["profile"], ["profile", "--by", "context"], ["profile", "--by", "holder"], ["heap"]]) {
    const { stdout } = run(...words, trace);
    assert.ok(stdout.includes("</script>") && !stdout.includes("\u001b"), stdout);
  }
});

test("a text trace has the figures worked out on paper", () => {
  const lines = ["a T1 O1 S40 N1 C1", "+ T1 O1", "a T1 O2 S60 N0 C2", "w T1 P1 #0 O2 F16 S8 V0", "a T1 O3 S100 N0 C2"];
  writeFileSync(file("small.trace"), lines.join("\n") + "\n");
  const profile = json("profile", "small.trace");
  assert.deepEqual([profile.lag, profile.drag, profile.void], [40 * 60, 40 * 100, 60 * 100]);
  writeFileSync(file("empty.trace"), "% Nothing.\n");
  assert.deepEqual(json("profile", "empty.trace").sites, []);
  assert.equal(json("heap", "empty.trace").live_bytes, 0);
});

test("mistakes are named", () => {
  for (const [message, ...words] of [
    ["not one of site, class", "profile", "--by", "colour"],
    ["empty entry", "profile", "--only", "a,,b"],
    ["nowhere: cannot list", "profile", "--source", "nowhere"],
    ["--at-time", "heap", "--at", "30s"],
    ["from 0% to 100%", "heap", "--at", "2,5%"],
    ["the trace ends after", "heap", "--at", "5g"],
    ["the trace ends after", "heap", "--at-time", "1h"],
  ]) {
    const { status, stdout, stderr } = run(...words, "Leak.hwt");
    assert.deepEqual([status, stdout], [2, ""]);
    assert.ok(stderr.includes(message), stderr);
  }
});
