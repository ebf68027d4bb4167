// The promises of docs/compatibility.md. tests/stored holds files as a release wrote or read them, and in answers/ what it
// printed. None is ever rewritten: STORE=1 only writes the answers of new cases.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../manual/pages.js";
import { folder, json, run } from "../text/harness.js";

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
