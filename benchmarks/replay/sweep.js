// What a sweep saves, against one replay of `sim`. All run on one core, but for the last.
import { fastest, HEAPWRIGHT, info, recording, seconds, sim, SUBJECTS, table, times } from "../harness.js";

const ROUNDS = Number(process.env.ROUNDS ?? 2);

const row = table("Sweeps", [
  "Trace",
  "One replay",
  "40 compacting",
  "10 mark-sweep",
  "4 generational",
  "The same, on all cores",
]);
for (const subject of SUBJECTS) {
  const trace = recording(subject);
  const sweep = (/** @type {string} */ flags) => [HEAPWRIGHT, "sweep", trace, ...flags.split(" ")];
  const [replay, ...sweeps] = fastest(
    [
      sim(trace, "mark-compact", 3 * info(trace).peak_live_bytes),
      sweep("--gc mark-compact,semispace --heap 2.2x..8x:20 -j 1"),
      sweep("--gc mark-sweep --heap 4x..8x:10 -j 1"),
      sweep("--gc generational --heap 2x,3x,4x,5x -j 1"),
      sweep("--gc generational --heap 2x,3x,4x,5x"),
    ],
    ROUNDS,
  );
  row([subject, seconds(replay), ...sweeps.map((time) => times(time / replay))]);
}
