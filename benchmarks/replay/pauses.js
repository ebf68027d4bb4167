// Whether the pauses that `bench` finds add up to the runtimes' own counters. Python has no counter.
import { HEAPWRIGHT, json, scratch, table } from "../harness.js";

const RUNTIMES = "java-serial,java-parallel,java-g1,java-zgc,java-shenandoah,go,dotnet,dotnet-server,node";
const FLAGS = `--size 40 --threads 1 --heap 64m --warmup 0 --latency off --runs ${process.env.ROUNDS ?? 2}`.split(" ");

const { results } = json([HEAPWRIGHT, "bench", "workloads/database.mop", "--runtime", RUNTIMES, ...FLAGS, "-o", scratch("pauses")]);
const row = table("Pauses against the runtimes' counters", ["Runtime", "Pauses", "Their total", "Own counter", "Ratio"]);
for (const { runtime, outcome, pause_count: count, pause_total_ms: total, pause_counter_ms: counter } of results) {
  if (outcome !== "ok") throw new Error(`${runtime}: ${outcome}`);
  // HotSpot counts whole milliseconds.
  const ratio = runtime.startsWith("java") && counter < 20 ? "too coarse" : (total / counter).toFixed(3);
  row([runtime, `${Math.round(count)}`, `${total.toFixed(1)} ms`, `${counter.toFixed(1)} ms`, ratio]);
}
