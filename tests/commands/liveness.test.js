// Collecting by liveness, from a program or a Java recording to the collector. Sizes are worked out on paper.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { file, folder, json, run, succeed } from "../text/harness.js";
import { compile, EXAMPLES, record } from "./planted.js";

const examples = fileURLToPath(new URL("../../examples/liveness/", import.meta.url));
const SPINE = [`${examples}spine.mop`, "--set", "depth=8", "--set", "size=10"];
const VIEWS = [`${examples}views.mop`, "--set", "size=10"];
const COMPILER = [`${examples}compiler.mop`, "--set", "size=5", "--set", "depth=4"];
const policy = ({ policies }, name) => policies.find((each) => each.name === name);
const minHeap = (...args) => json("minheap", ...args).min_heap_bytes;

test("mop liveness prints a line's graphs as expressions, as JSON and for Graphviz", () => {
  succeed("mop", "fmt", "--check", ...readdirSync(examples).map((name) => examples + name));
  const line = [...SPINE, "--line", "18"];
  assert.match(run("mop", "liveness", ...line).stdout, /in lookUp:\n {2}r\.left\+\.right\n.*\nDead: n, reply\n$/);
  assert.deepEqual(json("mop", "liveness", ...line).graphs[0].paths, ["r.left+.right"]);
  assert.match(run("mop", "liveness", ...line, "--dot").stdout, /g0_1 -> g0_1 \[label="left"\]\n.*g0_2 \[label="right"\]/);
});

test("where one path is read, liveness has most of the oracle's saving, and runs in less than the live size", () => {
  const found = json("liveness", ...SPINE);
  assert.ok(policy(found, "full").saved_bytes >= 0.8 * found.oracle.saved_bytes);
  assert.equal(found.peak_live_bytes, 48 + 8 * 511 * 32 + 1016);
  const small = ["--heap", "0.1x", "--verify"];
  const { runs } = json("sweep", ...SPINE, "--gc", "mark-compact,liveness,liveness-oracle", ...small);
  assert.deepEqual(runs.map(({ outcome }) => outcome), ["out-of-memory", "ok", "ok"]);
  const [oracle, liveness] = ["liveness-oracle", "liveness"].map((gc) => minHeap(...SPINE, "--gc", gc));
  assert.equal(oracle, found.peak_needed_bytes);
  assert.ok(oracle <= liveness && liveness < found.peak_live_bytes / 10);
});

test("a profile keeps the saving without the repeated visits, by ancestors or by subtree drag", () => {
  const found = json("liveness", ...VIEWS);
  const full = policy(found, "full");
  assert.ok(full.work_ratio > 1.5);
  assert.equal(policy(found, "profile, sites alone").saved_bytes, 0);
  for (const name of ["profile, with ancestors", "profile, by subtree"]) {
    assert.ok(policy(found, name).saved_bytes >= 0.8 * full.saved_bytes && policy(found, name).work_ratio <= 1.2, name);
  }
});

test("mop annotate keeps the profile's choice in the source, for --policy profile", () => {
  const [top] = json("profile", ...VIEWS).sites;
  const [{ line }] = json("mop", "annotate", ...VIEWS, "-o", "drag.mop").sites;
  assert.equal(line, top.line);
  assert.match(readFileSync(file("drag.mop"), "utf8"), /size = 100 .*@liveness\s+body = NewArray/s);
  succeed("mop", "annotate", ...VIEWS, "-o", "subtree.mop", "--rank", "subtree");
  const flags = ["--set", "size=10", "--gc", "liveness", "--policy", "profile", "--heap", "0.5x", "--verify"];
  const status = (program, ancestors) => run("sim", program, ...flags, "--ancestors", ancestors).status;
  assert.deepEqual([status("drag.mop", "ignore"), status("drag.mop", "mark"), status("subtree.mop", "ignore")], [3, 0, 0]);
});

test("mop nullify lowers the peak of a program that allocates the same", () => {
  succeed("mop", "nullify", ...COMPILER, "-o", "cleared.mop");
  const [before, after] = [json("info", ...COMPILER), json("info", "cleared.mop")];
  assert.equal(after.allocated_bytes, before.allocated_bytes);
  assert.equal(before.peak_live_bytes - after.peak_live_bytes, 20 * (60016 + 31 * 32));
});

test("a method that costs too much falls back, and is named", () => {
  const each = (make) => Array.from({ length: 2000 }, (_, n) => make(n)).join("\n");
  const branches = each((n) => `If (k > ${n}) { use x${n}; return }`);
  writeFileSync(file("wide.mop"), `class A {}\nvoid main() { int k = 0\n${each((n) => `x${n} = NewInstance(A)`)}\n${branches} }`);
  assert.deepEqual(json("mop", "liveness", "wide.mop").fallbacks, [{ method: "main", line: 2 }]);
  const { status, stderr } = run("sim", "wide.mop", "--gc", "liveness", "--heap", "1x", "--verify");
  assert.equal(status, 0);
  assert.match(stderr, /Warning: wide\.mop:2:\d+: main .* everything is live/);
});

test("mistakes are refused with their cause", () => {
  writeFileSync(file("same.mop"), "void main() {}");
  assert.match(run("mop", "annotate", "same.mop", "-o", "same.mop").stderr, /to try without marks/);
  succeed("generate", "-o", "made.trace", "--events", "2000");
  succeed("sim", "made.trace", "--gc", "liveness-oracle", "--heap", "1x", "--verify");
  for (const [args, cause] of [
    [["sim", "made.trace", "--gc", "liveness", "--heap", "2x"], /made\.trace: .* mop lift --uses/],
    [["sim", ...SPINE, "--gc", "liveness", "--heap", "2x", "--policy", "profile"], /no allocation marked @liveness/],
    [["sim", ...SPINE, "--gc", "liveness", "--heap", "2x", "--depth", "3"], /--depth does not apply to liveness --policy full/],
    [["mop", "liveness", ...SPINE, "--line", "16"], /spine\.mop:16: no statement .* line 18/],
    [["mop", "nullify", ...SPINE, "-o", "made.trace"], /ends in \.mop/],
    [["mop", "nullify", "same.mop", "-o", "./same.mop"], /would replace an input/],
  ]) {
    const { status, stderr } = run(...args);
    assert.deepEqual([status, cause.test(stderr)], [2, true], stderr);
  }
});

test("a program that was lifted without its uses is said to be", () => {
  succeed("mop", "lift", ...COMPILER, "-o", "bare.mop");
  writeFileSync(file("bare.mop"), `// A remark.\n${readFileSync(file("bare.mop"))}`);
  assert.match(run("liveness", "bare.mop", "--no-policies").stdout, /lifted without --uses/);
  assert.match(run("sim", "bare.mop", "--gc", "liveness-oracle", "--heap", "2x").stderr, /lifted without --uses/);
});

test("a Java program is recorded, marked, lifted and collected by its marks", () => {
  cpSync(EXAMPLES, file("src"), { recursive: true });
  compile(file("classes"));
  const trace = record(file("held.hwt"), file("classes"), ["HeldTooLong"]);
  const bound = json("liveness", trace);
  assert.ok(bound.peak_live_bytes - bound.peak_needed_bytes > 3 << 20); // The tree is dead before the 4 MB buffer is made.
  succeed("sim", trace, "--gc", "liveness-oracle", "--heap", `${bound.peak_needed_bytes}`, "--collect-every", "8m");
  succeed("annotate", trace, "--source", "src", "-o", "marks.patch");
  execFileSync("git", ["apply", "marks.patch"], { cwd: folder });
  succeed("mop", "lift", trace, "-o", "held.mop", "--uses", "--no-tables", "--application", "--source", "src");
  assert.match(run("liveness", "held.mop", "--no-policies").stdout, /an upper bound for the original/);
  const { collections } = json("sim", "held.mop", "--gc", "liveness", "--policy", "profile", "--heap", "1.2x", "--verify");
  assert.ok(collections.at(-1).live_bytes < 5 << 20);
});
