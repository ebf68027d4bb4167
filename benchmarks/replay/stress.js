// Random MOP programs on the native collectors, with a collection at every allocation and without: against the
// interpreter's census, and under sanitizers. It stops at the first failure. SEEDS sets how many programs there are.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { HEAPWRIGHT, json, run, scratch, table } from "../harness.js";

const SEEDS = Number(process.env.SEEDS ?? 30);
const PRECISE = ["mark-sweep", "semispace", "sogc"];
// A collection dissolves SOGC's pools, so the barrier has most to do when there are few.
const MODES = [["--stress"], ["--stress=7"], ["--pool-size=96"], []].map((flags) => ["--heap=8m", ...flags]);
const COMPILE = ["g++", "-std=c++20", "-Og", "-g1", "-fwrapv", "-fno-sanitize-recover=all", "-Ibuild/include"];

/** @param {string} folder */
const sourcesIn = (folder) =>
  readdirSync(folder).flatMap((name) => (name.endsWith(".cpp") ? [resolve(folder, name)] : []));

/**
 * Compiles the runtime, and gives the arguments that link it.
 * @param {string} sanitizers
 */
function sanitized(sanitizers) {
  const sources = ["runtime", "runtime/collectors", "runtime/mop"].flatMap(sourcesIn);
  writeFileSync(scratch("runtime.cpp"), sources.map((path) => `#include "${path}"\n`).join(""));
  run([...COMPILE, `-fsanitize=${sanitizers}`, "-c", scratch("runtime.cpp"), "-o", scratch(`${sanitizers}.o`)]);
  return [`-fsanitize=${sanitizers}`, scratch(`${sanitizers}.o`), "-lgc", "-pthread"];
}

process.env.HEAPWRIGHT_BUILD_CACHE = scratch("builds");
mkdirSync(scratch("builds"));
const builds = [
  { linked: sanitized("address,undefined"), collectors: [...PRECISE, "boehm"] },
  // Boehm's collector stops threads by signals, which ThreadSanitizer holds back.
  { linked: sanitized("thread"), collectors: PRECISE },
];

// The unit tests' threads share far more than those of a program without races.
for (const { linked } of builds) {
  const sources = ["tests/runtime/heap_test.cpp", "src/emit/support/cpp/driver.cc"]; // The whole runtime needs a driver.
  run([...COMPILE, ...sources, ...linked, "-lgtest", "-lgtest_main", "-o", scratch("tests")]);
  run([scratch("tests")]);
}

const counts = { objects: 0, censuses: 0, sanitized: 0 };
for (let seed = 1; seed <= SEEDS; ++seed) {
  const program = scratch(`${seed}.mop`);
  run([HEAPWRIGHT, "mop", "random", "--seed", `${seed}`, "-o", program]);
  counts.objects += json([HEAPWRIGHT, "mop", "check", program, "--run"]).objects;
  for (const collector of [...PRECISE, "boehm"]) {
    for (const mode of collector === "sogc" ? MODES : MODES.slice(0, 1)) {
      run([HEAPWRIGHT, "mop", "run", program, "--runtime", `native-${collector}`, "--census", "--", ...mode]);
      ++counts.censuses;
    }
  }
  const folder = scratch(`${seed}`);
  run([HEAPWRIGHT, "mop", "emit", program, "--lang", "cpp", "-o", folder]);
  for (const { linked, collectors } of builds) {
    run([...COMPILE, `${folder}/main.cc`, `${folder}/driver.cc`, ...linked, "-o", `${folder}/workload`]);
    for (const collector of collectors) {
      for (const mode of collector === "sogc" ? MODES : MODES.slice(0, 1)) {
        run([`${folder}/workload`, `--gc=${collector}`, ...mode]);
        ++counts.sanitized;
      }
    }
  }
}
const row = table("Stress", ["Programs", "Their objects", "Censuses that agree", "Clean runs under sanitizers"]);
row([SEEDS, ...Object.values(counts)].map((count) => count.toLocaleString("en")));
