import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gunzipSync, gzipSync } from "node:zlib";
import { file, folder, json, run, succeed } from "./harness.js";

// A root holds a chain of two. One object of garbage is mentioned once more after its death.
const CHAIN = `% A chain
a T1 O1 S32 N1 C1
+ T1 O1
a T1 O2 S48 N0 C2
w T1 P1 #0 O2
a T2 O3 S100 N0 C2
a T2 O4 S20 N0 C2
r T2 O3 F16 S8 V0
a T2 O5 S50 N0 C2
`;
writeFileSync(file("chain.trace"), CHAIN);
writeFileSync(file("chain.cls"), "C1 I32 #0 a/Head\nC2 I16 #0 [byte\n");

/** @param {string} trace */
function heapOf(trace) {
  const { objects, allocated_bytes, peak_live_bytes, live_bytes_at_end, classes } = json("info", trace);
  return { objects, allocated_bytes, peak_live_bytes, live_bytes_at_end, classes };
}

test("info, sim and report take a text trace", () => {
  const info = json("info", "chain.trace");
  assert.deepEqual(
    [info.objects, info.zombies, info.peak_live_bytes, info.live_bytes_at_end],
    [5, 1, 200, 80],
  );
  assert.equal(info.classes[0].name, "byte[]");

  const sim = json("sim", "chain.trace", "--gc", "mark-compact", "--heap", "1x", "--verify");
  assert.equal(sim.outcome, "ok");
  assert.deepEqual([sim.collections[0].after_objects, sim.collections[0].live_bytes], [4, 80]);
  assert.equal(run("sim", "chain.trace", "--gc", "mark-compact", "--heap", "199").status, 3);

  succeed("report", "chain.trace", "-o", "chain.html");
  assert.match(readFileSync(file("chain.html"), "utf8"), /a\.Head/);
});

test("the heap survives every conversion", () => {
  let from = "chain.trace";
  for (const to of ["a.hwt", "b.trace.gz", "c.trace.zst", "d.trace"]) {
    succeed("convert", from, to);
    assert.deepEqual(heapOf(to), heapOf("chain.trace"), to);
    from = to;
  }
  assert.equal(json("info", "a.hwt").zombies, 1);
  assert.deepEqual(gunzipSync(readFileSync(file("b.trace.gz"))), readFileSync(file("d.trace")));
  writeFileSync(file("chain.trace.gz"), gzipSync(CHAIN));
  assert.deepEqual(heapOf("chain.trace.gz"), heapOf("chain.trace"));
});

test("generate makes as many events as asked, and the same heap, in either format", () => {
  for (const name of ["made.hwt", "made.trace"]) {
    succeed("generate", "-o", name, "--events", "20000", "--seed", "3");
    assert.equal(json("info", name).events, 20000);
  }
  assert.deepEqual(heapOf("made.trace"), heapOf("made.hwt"));
});

test("a failed conversion gets status 2, and leaves every file as it was", () => {
  writeFileSync(file("bad.trace"), `${CHAIN}w T1 P1 #1 O2\n`);
  writeFileSync(file("kept.trace"), "kept");
  for (const [input, output, cause] of [
    ["bad.trace", "kept.trace", "bad.trace: line 10: slot 1 is out of range"],
    ["chain.trace", "./chain.trace", "belongs to the input"],
    ["chain.trace", "chain.trace.zst", "chain.cls: that name belongs to the input"],
    ["chain.trace", "kept.txt", "must be .hwt, .trace"],
  ]) {
    const { status, stderr } = run("convert", input, output);
    assert.equal(status, 2);
    assert.ok(stderr.includes(cause), stderr);
  }
  assert.equal(readFileSync(file("kept.trace"), "utf8"), "kept");
  assert.equal(readFileSync(file("chain.trace"), "utf8"), CHAIN);
  assert.ok(!existsSync(file("kept.cls")));
});

test("a native trace streams through a pipe, for one pass", () => {
  succeed("generate", "-o", "piped.hwt", "--events", "20000");
  const command = 'cat piped.hwt | "$HEAPWRIGHT" sim /dev/stdin --json --gc semispace --heap';
  const piped = JSON.parse(execFileSync("sh", ["-c", `${command} 64k`], { cwd: folder, encoding: "utf8" }));
  assert.deepEqual(
    piped.collections,
    json("sim", "piped.hwt", "--gc", "semispace", "--heap", "64k").collections,
  );
  assert.match(
    spawnSync("sh", ["-c", `${command} 3x`], { cwd: folder, encoding: "utf8" }).stderr,
    /more than once/,
  );
});

test("sim --cache counts each line of a new object as a miss", () => {
  const { cache } = json(
    "sim",
    "chain.trace",
    "--gc",
    "mark-compact",
    "--heap",
    "1k",
    "--cache-levels",
    "1k:2",
  );
  assert.equal(cache.levels[0].program.misses, Math.ceil(250 / 64));
});
