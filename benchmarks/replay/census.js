// Whether every runtime makes the interpreter's objects and heap graphs, and how near its bytes are to the model.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { HEAPWRIGHT, run, scratch, table } from "../harness.js";

const SIZE = process.env.SIZE ?? "1";
const SEEDS = Number(process.env.SEEDS ?? 3);
const JVMS = ["java-serial", "java-parallel", "java-g1", "java-zgc", "java-shenandoah"];
const RUNTIMES = process.env.RUNTIMES?.split(",") ?? [...JVMS, "go", "dotnet", "dotnet-server", "node", "python"];

const suite = readdirSync("workloads").filter((name) => name.endsWith(".mop")).flatMap((name) => {
  const program = [`workloads/${name}`, "--set", `size=${SIZE}`];
  const hasModes = readFileSync(program[0], "utf8").includes("param hard ");
  return hasModes ? [program, [...program, "--set", "hard=1"]] : [program];
});
const random = Array.from({ length: SEEDS }, (_, seed) => {
  run([HEAPWRIGHT, "mop", "random", "--seed", `${seed}`, "--methods", "24", "-o", scratch(`${seed}.mop`)]);
  return [scratch(`${seed}.mop`)];
});

/**
 * Not the harness's `json`, as a difference ends the command with status 1 and is to be counted.
 * @param {string[]} program
 * @param {string} runtime
 */
function census(program, runtime) {
  const flags = JVMS.includes(runtime) ? ["--", "-Xmx1g"] : [];
  const words = ["mop", "run", ...program, "--runtime", runtime, "--census", "--timeout", "5m", "--json", ...flags];
  const { status, stdout, stderr } = spawnSync(HEAPWRIGHT, words, { encoding: "utf8" });
  if (status !== 0 && status !== 1) throw new Error(`${words.join(" ")}: ${stdout}${stderr}`);
  const result = JSON.parse(stdout);
  for (const difference of result.differences) console.error(`${program.join(" ")}, ${runtime}: ${difference}`);
  return result;
}

const row = table("The census", ["Runtime", "Version", "Programs", "Objects", "Checkpoints", "Differences", "Bytes over the model, in the suite"]);
for (const runtime of RUNTIMES) {
  const results = [...suite, ...random].map((program) => census(program, runtime));
  const total = (/** @type {(result: any) => number} */ count) =>
    results.reduce((sum, result) => sum + count(result), 0).toLocaleString("en");
  const excesses = results.slice(0, suite.length).map((it) => 100 * (it.allocated_bytes / it.model_least_bytes - 1));
  row([
    runtime,
    results[0].version,
    `${results.length}`,
    total((result) => result.objects),
    total((result) => result.checkpoints.length),
    total((result) => result.differences.length),
    `${Math.min(...excesses).toFixed(2)}% to ${Math.max(...excesses).toFixed(2)}%`,
  ]);
}
