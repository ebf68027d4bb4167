// The probe of `heapwright bench`. Its pauses come from --trace-gc.
import { openSync, readSync, writeSync } from "node:fs";
import { GCProfiler, getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collect = runInNewContext("gc");

const report = openSync(String(process.env.HEAPWRIGHT_REPORT), "w");
const reply = openSync(String(process.env.HEAPWRIGHT_REPLY), "r");
const events = process.env.HEAPWRIGHT_EVENTS ? openSync(process.env.HEAPWRIGHT_EVENTS, "r+") : 0;
// Node cannot map a file, and a large buffer would count as pressure on the heap.
const pending = new Float64Array(4096);
let eventCount = 0;
let eventsWanted = 0;

/** @type {(key: string, value: number) => void} */
const say = (key, value) => void writeSync(report, `${key} ${value}\n`);

/** @type {(key: string, value: number) => void} */
function meet(key, value) {
  say(key, value);
  readSync(reply, Buffer.alloc(1));
}

function flush() {
  const at = pending.byteLength * Math.floor((2 * eventCount - 1) / pending.length);
  if (at >= 0) writeSync(events, pending, 0, pending.byteLength, at);
}

/** @typedef {import("node:v8").GCProfilerResult["statistics"][number]} Collection */

/** @param {Collection["afterGC"]} heap */
const oldBytes = ({ heapSpaceStatistics: spaces }) =>
  spaces.reduce((sum, space) => sum + (space.spaceName.startsWith("new_") ? 0 : space.spaceUsedSize), 0);

/**
 * @param {Collection[]} collections
 * @param {number} growth of the heap in use
 */
function sayCounters(collections, growth) {
  const sum = (/** @type {(each: Collection) => number} */ part) => collections.reduce((all, each) => all + part(each), 0);
  say("pause_counter_ms", sum(({ gcType, cost }) => (/Scavenge|Mark(Sweep|Compact)/.test(gcType) ? cost / 1000 : 0)));
  say("allocated_bytes", growth + sum((each) => each.beforeGC.heapStatistics.usedHeapSize - each.afterGC.heapStatistics.usedHeapSize));
  say("promoted_bytes", sum((each) => (each.gcType === "Scavenge" ? Math.max(0, oldBytes(each.afterGC) - oldBytes(each.beforeGC)) : 0)));
}

/** @param {{run(): void, clear(): void}} workload */
export function drive(workload) {
  meet("start", process.pid);
  say("limit_bytes", getHeapStatistics().heap_size_limit);
  const iterations = String(process.env.HEAPWRIGHT_ITERATIONS).split(",").map(Number);
  for (const [index, wanted] of iterations.entries()) {
    const left = iterations.length - 1 - index;
    eventsWanted = wanted;
    workload.clear();
    collect();
    eventCount = 0;
    const profiler = left === 0 && !process.env.HEAPWRIGHT_BARE ? new GCProfiler() : undefined;
    const usedBefore = getHeapStatistics().used_heap_size;
    profiler?.start();
    meet("begin", left);
    const start = performance.now();
    workload.run();
    const end = performance.now();
    meet("end", left);
    const growth = getHeapStatistics().used_heap_size - usedBefore;
    say("wall_s", (end - start) / 1000);
    workload.clear();
    if (profiler) sayCounters(profiler.stop().statistics, growth);
    flush();
    say("events", eventCount);
  }
  say("done", 0);
}

export const eventBegin = () => (eventCount < eventsWanted ? performance.now() : 0);

/** @param {number} begin */
export function eventEnd(begin) {
  if (begin === 0 || eventCount === eventsWanted) return;
  const at = (2 * eventCount++) % pending.length;
  pending[at + 1] = performance.now() * 1e6;
  pending[at] = begin * 1e6;
  if (at + 2 === pending.length) flush();
}
