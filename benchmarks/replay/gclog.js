// `gclog` on a real G1 log repeated to two lengths, against `grep` counting its pauses.
import { appendFileSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { fastest, HEAPWRIGHT, json, megabytes, metered, run, scratch, seconds, table, times } from "../harness.js";

const sample = scratch("sample.log");
run(["java", "-XX:+UseG1GC", "-Xmx48m", `-Xlog:gc*:file=${sample}`, "tests/gclog/Churn.java"]);
const lines = readFileSync(sample, "utf8").match(/^.* GC\(\d+\) .*\n/gm)?.join("") ?? "";
const { cycle_count: cycles, elapsed_s: elapsed } = json([HEAPWRIGHT, "gclog", sample]);

const row = table("GC logs", ["Log", "Pauses", "`grep -c`", "`gclog`", "Against `grep`", "Peak memory"]);
const log = scratch("long.log");
writeFileSync(log, "");
let copies = 0;
for (const size of [20 << 20, 200 << 20]) {
  for (; statSync(log).size < size; ++copies) {
    const [time, ids] = [copies * elapsed, copies * cycles];
    const later = lines.replace(
      /^\[([\d.]+)s\](.*?GC\()(\d+)/gm,
      (_, at, middle, id) => `[${(time + Number(at)).toFixed(3)}s]${middle}${ids + Number(id)}`,
    );
    appendFileSync(log, later);
  }
  const ours = metered("gclog", [HEAPWRIGHT, "gclog", log]);
  const [floor, time] = fastest([["grep", "-cE", "Pause .*ms$", log], ours.command], 3);
  const { pause_count: pauses } = json([HEAPWRIGHT, "gclog", log]);
  const speed = [seconds(floor), seconds(time), times(time / floor)];
  row([megabytes(statSync(log).size), pauses.toLocaleString("en"), ...speed, megabytes(ours.peak())]);
}
