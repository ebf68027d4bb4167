// The promises of docs/compatibility.md. tests/stored holds files as a release wrote or read them, and in answers/ what it
// printed. None is ever rewritten: STORE=1 only writes the answers of new cases.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../manual/pages.js";
import { folder, json, refusal, run } from "../text/harness.js";

const STORED = join(ROOT, "tests/stored");
cpSync(STORED, folder, { recursive: true });

/** Results that follow from their input by definition. */
const EXACT = {
  "info-native": "info version-1.hwt",
  "info-text": "info small.trace",
  "info-mop": "info program.mop --set requests=40",
  profile: "profile version-1.hwt",
  heap: "heap version-1.hwt",
  check: "check version-1.hwt --baseline baseline.json --max-growth 0% --max-peak 1k",
  diff: "diff baseline.json small.trace",
  events: "events program.mop",
  minheap: "minheap small.trace --gc mark-compact",
  gclog: "gclog serial.log --prediction prediction.json",
  model: "model --costs model-costs.json --gc sogc --rho 2",
  "mop-check": "mop check program.mop --run",
  bench: "bench results.jsonl",
};

/** Results of models and heuristics, which a release may improve. Only their keys and types are held. */
const MODELLED = {
  sim: "sim program.mop --gc generational --heap 3x --cache --verify",
  sweep: "sweep small.trace --gc mark-sweep,semispace --heap 3x",
  predict: "predict version-1.hwt --costs costs.json -- -XX:+UseSerialGC -Xmx8m",
  advise: "advise version-1.hwt --costs costs.json",
  dist: "dist program.mop --nodes 2 --barrier c3 --verify",
  liveness: "liveness program.mop",
  compare: "compare results.jsonl results.jsonl",
  "mop-run": "mop run program.mop --runtime node --census",
  "mop-lift": "mop lift program.mop -o lifted.mop",
  "mop-liveness": "mop liveness program.mop --line 25",
  // These fill the lists that are empty above.
  "profile-findings": "profile leak.mop",
  "check-findings": "check leak.mop --fail-on any",
  "predict-collections": "predict leak.mop -- -XX:+UseSerialGC -Xmx8m -Xmn1m",
  "minheap-trials": "minheap small.trace --gc mark-sweep",
  "model-crossovers": "model",
  "dist-scaling": "dist program.mop --nodes 2 --barrier c3 -o dist.html",
  "sim-pools": "sim program.mop --gc sogc --heap 3x",
  "mop-annotate": "mop annotate leak.mop -o marked.mop",
  "mop-nullify": "mop nullify leak.mop -o nulled.mop",
};

/** Wording and timings may change in any result. */
const FREE = /\.(warnings|findings|notes|caveats|\w*_seconds)\b/;

const abridge = (_, value) => (Array.isArray(value) ? value.slice(0, 2) : value);
const kindOf = (value) => (Array.isArray(value) ? "array" : value === null ? "null" : typeof value);

function assertKept(stored, now, exact, path) {
  assert.notEqual(now, undefined, `${path} is gone`);
  if (stored === null && !exact) return;
  assert.equal(kindOf(now), kindOf(stored), path);
  if (stored !== null && typeof stored === "object") {
    const held = Object.keys(stored).slice(0, Array.isArray(stored) && !exact ? 1 : undefined);
    for (const key of held) assertKept(stored[key], now[key], exact && !FREE.test(`.${key}`), `${path}.${key}`);
  } else if (exact && typeof stored === "number") {
    assert.ok(Math.abs(now - stored) <= 1e-12 * Math.abs(stored), `${path} was ${stored}, and is ${now}`);
  } else if (exact) {
    assert.equal(now, stored, path);
  }
}

for (const [name, line] of Object.entries({ ...EXACT, ...MODELLED })) {
  test(`heapwright ${line}`, () => {
    const { status, stdout, stderr } = run(...line.replace(/( -- |$)/, " --json$1").split(" "));
    assert.notEqual(stdout, "", stderr);
    const now = { status, printed: JSON.parse(stdout) };
    const answer = join(STORED, "answers", `${name}.json`);
    if (process.env.STORE && !existsSync(answer)) writeFileSync(answer, `${JSON.stringify(now, abridge, 1)}\n`);
    const stored = JSON.parse(readFileSync(answer, "utf8"));
    assert.equal(status, stored.status, stderr);
    assertKept(stored.printed, now.printed, name in EXACT, name);
  });
}

test("an output replaces neither an input nor a recording", () => {
  for (const [name, line] of [
    ["serial.log", "report program.mop --gc-log serial.log -o"],
    ["costs.json", "report program.mop --costs costs.json -o"],
    ["prediction.json", "report program.mop --gc-log serial.log --prediction prediction.json -o"],
    ...["gclog serial.log --csv", "model -o", "compare results.jsonl results.jsonl -o", "mop random -o", "calibrate -o"].map(
      (each) => ["version-1.hwt", each],
    ),
  ]) {
    assert.match(refusal(...line.split(" "), name), /would replace an input|is a trace's name/);
    assert.ok(readFileSync(join(folder, name)).equals(readFileSync(join(STORED, name))), line);
  }
  assert.match(refusal("gclog", "serial.log", "--csv", "--json"), /--csv takes a file's name/);
  assert.equal(run("check", "small.trace", "--save", "own.json").status, 0);
  assert.equal(run("check", "small.trace", "--baseline", "own.json", "--max-growth", "1%", "--save", "own.json").status, 0);
});

test("the JSON of each analysis tells that its trace was cut short", () => {
  run("convert", "program.mop", "whole.hwt", "--set", "requests=3000");
  writeFileSync(join(folder, "cut.hwt"), readFileSync(join(folder, "whole.hwt")).subarray(0, -8));
  const simulating = ["sim --gc semispace --heap 3x", "sweep --gc semispace --heap 3x", "minheap --gc semispace"];
  for (const line of ["heap", "liveness --no-policies", "model", "events", ...simulating]) {
    const [whole, cut] = ["whole.hwt", "cut.hwt"].map((trace) => json(...line.split(" "), trace));
    assert.deepEqual([whole.complete, whole.warnings, cut.complete], [true, [], false], line);
    assert.match(cut.warnings.join(), /The trace is incomplete/, line);
  }
});

test("a study file still means the same runs", () => {
  assert.match(run("bench", "study.toml", "--dry-run").stdout, /^In all +2 +4 +0$/m);
});

test("results and predictions that an editor has saved give the same", () => {
  const saved = (name, edit, as) => writeFileSync(join(folder, as), edit(readFileSync(join(STORED, name), "utf8")));
  saved("results.jsonl", (text) => `\uFEFF${text.trimEnd().replaceAll("\n", "\r\n")}`, "RESULTS.JSONL");
  assert.deepEqual(json("bench", "RESULTS.JSONL"), json("bench", "results.jsonl"));
  saved("prediction.json", (text) => `// Monday's\n${text}`, "noted.json");
  const comparison = (name) => json("gclog", "serial.log", "--prediction", name).comparison;
  assert.deepEqual(comparison("noted.json"), comparison("prediction.json"));
});
