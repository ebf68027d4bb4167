// What collecting by liveness saves and costs. PARTS=programs,java,subjects,analysis,nullify,runtimes narrows it,
// and PROGRAMS=views,tree the MOP programs.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { fastest, HEAPWRIGHT, info, json, megabytes, recording, run, scratch, seconds, SUBJECTS, table } from "../harness.js";

const EXAMPLES = ["spine", "views", "compiler"].map((name) => [name, `examples/liveness/${name}.mop`]);
const SUITE = ["webserver", "database", "bigdata", "serverless", "stack", "queue", "tree", "array"].map((name) => [
  name,
  ...`workloads/${name}.mop --set size=4`.split(" "),
]);
const PROGRAMS = [...EXAMPLES, ...SUITE].filter(([name]) => process.env.PROGRAMS?.split(",").includes(name) ?? true);
/** @type {Record<string, string>} Headings, with the names that `liveness` gives. */
const POLICIES = {
  Full: "full",
  Nursery: "nursery",
  Large: "large objects",
  "Depth 2": "depth 2",
  Adaptive: "adaptive",
  Ancestors: "profile, with ancestors",
  Subtree: "profile, by subtree",
};

/** @type {(part: number, whole: number) => string} */
const percent = (part, whole) => `${whole === 0 ? 0 : Math.round((100 * part) / whole)}%`;
/** @type {(found: any, kind?: string) => string} */
const boundOf = (found, kind = "peak") =>
  percent(found[`${kind}_live_bytes`] - found[`${kind}_needed_bytes`], found[`${kind}_live_bytes`]);

/** @type {(found: any, name: string) => string} Its share of what reachability retains, and its marking work. */
function policyCell(found, name) {
  const policy = found.policies.find((/** @type {{ name: string }} */ each) => each.name === name);
  if (!policy) return "–";
  return `${percent(policy.saved_bytes, policy.saved_bytes + policy.retained_bytes)}, ${policy.work_ratio.toFixed(2)}×`;
}

/** @type {(found: any) => string[]} */
const bounds = ({ reachability, oracle }) => [
  megabytes(reachability.retained_bytes),
  percent(oracle.saved_bytes, reachability.retained_bytes),
];

function programs() {
  const row = table("Policies", ["Program", "Reachable", "Oracle", ...Object.keys(POLICIES)]);
  for (const [name, ...program] of PROGRAMS) {
    const found = json([HEAPWRIGHT, "liveness", ...program, ...(name === "compiler" ? ["--set", "size=10"] : [])]);
    row([name, ...bounds(found), ...Object.values(POLICIES).map((policy) => policyCell(found, policy))]);
  }
}

function java() {
  const row = table("From Java", ["Program", "Oracle on the trace", "Lifted", "Reachable", "Oracle", "Full", "As annotated"]);
  const [sources, classes, trace, lifted] = ["src", "classes", "java.hwt", "java.mop"].map(scratch);
  const files = readdirSync("examples/waste").map((name) => `examples/waste/${name}`);
  run(["javac", "-J-Xmx256m", "-d", classes, ...files]);
  for (const name of ["HeldTooLong", "NeverUsed", "Leak", "TooEarly"]) {
    cpSync("examples/waste", sources, { recursive: true });
    run([HEAPWRIGHT, "record", "-o", trace, "--", "java", "-Xmx256m", "-XX:+UseSerialGC", "-cp", classes, name]);
    const patch = run([HEAPWRIGHT, "annotate", trace, "--source", sources]);
    if (patch) execFileSync("git", ["apply"], { input: patch });
    run([HEAPWRIGHT, "mop", "lift", trace, "-o", lifted, "--uses", "--no-tables", "--application", "--source", sources]);
    const found = json([HEAPWRIGHT, "liveness", lifted]);
    const policies = ["full", "as annotated"].map((policy) => policyCell(found, policy));
    const size = `${Math.round(statSync(lifted).size / 1024)} KB`;
    row([name, boundOf(json([HEAPWRIGHT, "liveness", trace]), "average"), size, ...bounds(found), ...policies]);
  }
}

function subjects() {
  const row = table("The bound on real programs", ["Program", "Peak live size", "Less at the peak", "Less on average"]);
  for (const name of SUBJECTS) {
    const found = json([HEAPWRIGHT, "liveness", recording(name)]);
    row([name, megabytes(found.peak_live_bytes), boundOf(found), boundOf(found, "average")]);
  }
}

/** @param {number} count of methods, which call one another in a cycle and all share one class */
function tangle(count) {
  const methods = Array.from({ length: count }, (_, n) => {
    const [a, b, c] = [7, 11, 13].map((stride) => `f${(n * stride) % 32}`);
    return `N m${n}(N x, N y, int k) {
      z = NewInstance(N); z.${a} = x.${b}; Loop(i, 0, k, 1) { y = y.${c}; If (i > 2) { N.s = y } }
      If (k > 0) { x.${c} = m${(n + 1) % count}(z, N.s, k - 1); return m${(n * 31) % count}(y, x, k - 2) }
      return z.${b} }`.replace(/ {2,}/g, "");
  });
  const fields = Array.from({ length: 32 }, (_, n) => `N f${n}`).join("; ");
  return `class N { ${fields}; static N s }\n${methods.join("\n")}\nvoid main() { use m0(N.s, N.s, 9) }\n`;
}

function analysis() {
  const row = table("The analysis", ["Program", "Size", "Methods", "Fell back", "Analysis", "With a line's graphs", "nullify"]);
  writeFileSync(scratch("tangle.mop"), tangle(5700));
  const each = (/** @type {(n: number) => string} */ make) => Array.from({ length: 17_000 }, (_, n) => make(n)).join("\n");
  const wide = `${each((n) => `x${n} = NewInstance(A)`)}\n${each((n) => `If (k > ${n}) { use x${n}; return }`)}`;
  writeFileSync(scratch("wide.mop"), `class A {}\nvoid main() { int k = 0\n${wide} }\n`);
  for (const name of ["tangle", "wide"]) {
    const command = [HEAPWRIGHT, "mop", "liveness", scratch(`${name}.mop`)];
    const { methods, fallbacks } = json(command);
    const rewrite = [HEAPWRIGHT, "mop", "nullify", command[3], "-o", scratch("cleared.mop")];
    const times = fastest([command, [...command, "--line", "3"], rewrite], 1);
    row([name, megabytes(statSync(command[3]).size), methods, fallbacks.length, ...times.map(seconds)]);
  }
}

function nullify() {
  const row = table("Nullified", ["Program", "Clearings", "Peak live size"]);
  for (const [name, ...program] of PROGRAMS) {
    const cleared = scratch(`${name}-cleared.mop`);
    const { links, locals } = json([HEAPWRIGHT, "mop", "nullify", ...program, "-o", cleared]);
    const peaks = [json([HEAPWRIGHT, "info", ...program]), info(cleared)].map((found) => megabytes(found.peak_live_bytes));
    row([name, links + locals, peaks.join(" to ")]);
  }
}

function runtimes() {
  const names = ["java-serial", "go", "dotnet"];
  run([HEAPWRIGHT, "mop", "nullify", "examples/liveness/compiler.mop", "-o", scratch("compiler-cleared.mop")]);
  const row = table("Minimum heaps of compiler.mop", ["Runtime", "As written", "Nullified"]);
  const { results } = json([
    ...[HEAPWRIGHT, "bench", "examples/liveness/compiler.mop", scratch("compiler-cleared.mop"), "-o", scratch("results")],
    ...["--runtime", names.join(), "--min-heap", "own", "--heap", "1x", "--runs", "1", "--roomy-heap", "256m"],
  ]);
  for (const runtime of names) {
    const least = (/** @type {string} */ workload) =>
      results.find((/** @type {any} */ cell) => cell.runtime === runtime && cell.workload === workload).min_heap_bytes;
    row([runtime, megabytes(least("compiler")), megabytes(least("compiler-cleared"))]);
  }
}

for (const part of [programs, java, subjects, analysis, nullify, runtimes]) {
  if (process.env.PARTS?.split(",").includes(part.name) ?? true) part();
}
