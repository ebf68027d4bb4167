// Events a second, on one core, from the recordings.
import {
  BASIC_COLLECTORS,
  fastest,
  info,
  millions,
  recording,
  roomyHeap,
  sim,
  SUBJECTS,
  table,
} from "../harness.js";

const row = table("Events a second", ["Trace", "Events", ...BASIC_COLLECTORS]);
for (const subject of SUBJECTS) {
  const trace = recording(subject);
  const { events, peak_live_bytes } = info(trace);
  const commands = BASIC_COLLECTORS.map((name) => [
    "taskset",
    "-c",
    "0",
    ...sim(trace, name, roomyHeap(trace, name, peak_live_bytes)),
  ]);
  row([subject, millions(events), ...fastest(commands, 3).map((time) => millions(events / time))]);
}
