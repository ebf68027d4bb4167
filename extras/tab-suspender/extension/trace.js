// The history as a text trace, in the dialect of docs/text-traces.md.
import { allSpans } from "./history.js";

/** @import { History } from "./types" */

/** The size of a tab, and of a millisecond. */
const UNIT = 1024;
const MAX_OBJECT = 2 ** 40;

const HEADER = [
  "% Browser tabs, from the heapwright tab suspender.",
  "% An object of 1 KB is a tab from its loading until it is suspended or closed. Tab N has class CN.",
  "% It is read when it comes into use, and when it leaves it.",
  "% The clock advances 1 KB a millisecond, through objects of class C0 that die at once.",
  "% So in `heapwright profile FILE --exclude C0`, a drag of 3 KB is three tabs.",
];

/** @param {History} history */
export function toTrace(history) {
  const lines = [...HEADER];
  let objects = 0;
  let clock = 0;
  /** @type {Map<number, number>} Each tab's latest object. */
  const objectOf = new Map();

  /** @param {number} time */
  const advance = (time) => {
    for (let behind; (behind = (time - history.since) * UNIT - clock) > 0;) {
      const size = Math.min(behind, MAX_OBJECT);
      lines.push(`a T1 O${++objects} S${size} N0 C0`);
      clock += size;
    }
  };

  // A use ends before the load that holds it does, and the stable sort keeps that order among equal times.
  /** @type {{ time: number, tab: number, operation: "a" | "r" | "-" }[]} */
  const events = [];
  /** @type {Map<number, typeof events>} */
  const reads = new Map();
  for (const { tab, kind, from, to } of allSpans(history)) {
    const pending = reads.get(tab) ?? [];
    if (kind === "used") {
      pending.push({ time: from, tab, operation: "r" }, { time: to, tab, operation: "r" });
      reads.set(tab, pending);
    } else {
      events.push({ time: from, tab, operation: "a" }, ...pending, { time: to, tab, operation: "-" });
      reads.delete(tab);
    }
  }

  for (const { time, tab, operation } of events.sort((a, b) => a.time - b.time)) {
    advance(time);
    if (operation === "a") {
      objectOf.set(tab, ++objects);
      lines.push(`a T1 O${objects} S${UNIT} N0 C${tab}`, `+ T1 O${objects}`);
      clock += UNIT;
    } else {
      lines.push(`${operation} T1 O${objectOf.get(tab)}`);
    }
  }
  advance(history.now);
  return `${lines.join("\n")}\n`;
}
