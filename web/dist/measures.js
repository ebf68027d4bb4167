import { bytes, count, milliseconds } from "../format.js";

/** @param {number} value */
const seconds = (value) => (value > 0 && value < 0.9995e-3 ? `${(value * 1e6).toPrecision(3)} µs` : milliseconds(value * 1000));

/** @satisfies {Record<string, import("./types").Measure>} */
export const MEASURES = {
  time: { key: "time", label: "Time", format: seconds },
  messages: { key: "messages", label: "Messages", format: count },
  remembered: { key: "remembered_peak", label: "Remembered set", format: count },
  gcWork: { key: "gc_time", label: "GC work", format: seconds },
  gcMessages: { key: "gc_messages", label: "GC messages", format: count },
  hits: { key: "barrier_hits", label: "Barrier hits", format: count },
  floating: { key: "floating_bytes", label: "Floating garbage", format: bytes },
  cycle: { key: "cycle_time", label: "Cycle length", format: seconds },
};
