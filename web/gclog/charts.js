import uPlot from "uplot";
import { afterClock, bytesAxis, chart, clockAxis, color, legend, line, paint, paintLevel } from "../chart.js";
import { element } from "../dom.js";
import { bytes, count, milliseconds } from "../format.js";

/** @typedef {import("./types").Heap} Heap */
/** @typedef {import("./types").Marks} Marks */
/** @typedef {import("./types").Run} Run */

const KB = 1024;
// Above the heap's size, for its label.
const HEADROOM = 1.12;
const WHOLE_STEPS = Array.from({ length: 30 }, (_, step) => [1, 2, 5][step % 3] * 10 ** Math.floor(step / 3));

/** The colour and the label of each `gclog::PauseKind`. */
const KINDS = [
  ["live", "Young pause"],
  ["occupied", "Mixed pause"],
  ["gclog-full", "Full or degenerated pause"],
  ...Array(3).fill(["gclog-step", "Pause in a concurrent cycle"]),
];

/** @param {number} ms */
const duration = (ms) => (ms > 0 && ms < 1 ? `${ms.toFixed(3)} ms` : milliseconds(ms));

/** @param {number} seconds */
const atSecond = (seconds) => `at ${seconds.toFixed(3)} s`;

/** @param {number[]} kilobytes */
const inBytes = (kilobytes) => kilobytes.map((size) => KB * size);

/**
 * The same two points for each collection: the heap before it, and after.
 * @param {Heap} heap
 * @param {number[]} xs
 */
const sawtooth = ({ before, after }, xs) => ({
  xs: xs.flatMap((x) => [x, x]),
  ys: inBytes(before.flatMap((size, index) => [size, after[index]])),
});

/**
 * @param {Heap} heap
 * @param {number} index
 */
const change = ({ before, after }, index) => `${bytes(KB * before[index])} → ${bytes(KB * after[index])}`;

/**
 * A heap that is far from its limit would be squashed by it.
 * @param {number} highest
 * @param {number | null} limit
 */
function heapFrame(highest, limit) {
  const shown = limit !== null && limit < 3 * highest ? limit : 0;
  return {
    y: bytesAxis,
    top: HEADROOM * Math.max(highest, shown) || 1,
    /** @param {uPlot} plot */
    over(plot) {
      if (shown > 0) paintLevel(plot, shown, `Maximum heap ${bytes(shown)}`);
    },
  };
}

/**
 * A run's charts share it, and zoom together.
 * @param {Run} run
 * @param {[number, number]} span
 */
function timeFrame({ number }, [begin, end]) {
  const margin = (end - begin) / 100 || 0.001;
  return {
    x: { label: "Seconds" },
    span: /** @type {[number, number]} */ ([Math.max(0, begin - margin), end + margin]),
    group: `gclog-${number}`,
  };
}

/**
 * @param {string} name of their colour
 * @returns {uPlot.Series}
 */
const dots = (name) => ({
  paths: () => null,
  stroke: () => color(name),
  points: { show: true, size: 5, width: 0, fill: () => color(name) },
});

/**
 * @param {Record<string, string>} key
 * @param {HTMLElement} drawn
 */
const keyed = (key, drawn) => element("div.gclog-chart", legend(key), drawn);

/** @param {Run} run */
export function heapChart(run) {
  const { heap, span } = run;
  const timed = span && heap.seconds;
  const clock = inBytes(heap.clock);
  const { xs, ys } = sawtooth(heap, timed || clock);
  const committed = inBytes(heap.capacity).flatMap((size) => [size || null, size || null]);
  const drawn = chart({
    ...(timed ? timeFrame(run, span) : { x: clockAxis, span: [0, 1.01 * xs[xs.length - 1] || 1] }),
    ...heapFrame(Math.max(...ys, KB * Math.max(...heap.capacity)), run.max_heap),
    description: "The heap in use before and after each collection",
    height: 260,
    data: [xs, committed, ys, ys.map((size, index) => (index % 2 ? size : null))],
    series: [{ ...line("faint"), width: 1, spanGaps: true }, { ...line("used"), width: 1 }, dots("live")],
    tip: (index) => [change(heap, index >> 1), timed ? atSecond(xs[index]) : afterClock(xs[index])],
  });
  const capacity = committed.some(Boolean) ? { faint: "Committed" } : undefined;
  return keyed({ used: "Heap in use", live: "After a collection", ...capacity }, drawn);
}

/**
 * @param {Run} run
 * @param {Marks} marks
 * @param {string} noun
 * @param {(kind: number) => string[]} style a colour and a label
 */
function marksChart(run, { count: total, x, ms, kind, label, labels }, noun, style) {
  const key = Object.fromEntries([...new Set(kind)].sort().map(style));
  const colors = Object.keys(key);
  const drawn = chart({
    ...(run.span
      ? timeFrame(run, run.span)
      : { x: { label: `${noun}s, in order`, incrs: WHOLE_STEPS }, span: [0, total + 1] }),
    description: `${noun}s, of which the longest takes ${duration(Math.max(...ms))}`,
    height: 200,
    data: [x, ...colors.map((name) => ms.map((value, index) => (style(kind[index])[0] === name ? value : null)))],
    series: colors.map(dots),
    y: { values: (_, ticks) => ticks.map((tick) => (tick < 1000 ? `${+tick.toFixed(4)} ms` : `${tick / 1000} s`)) },
    top: (highest) => HEADROOM * highest || 1,
    tip: (index) => [
      duration(ms[index]),
      labels[label[index]] ?? style(kind[index])[1],
      run.span ? atSecond(x[index]) : `number ${count(x[index])}`,
    ],
  });
  return keyed(key, drawn);
}

/** @param {Run} run */
export const pauseChart = (run) => marksChart(run, run.pauses, "Pause", (kind) => KINDS[kind]);

/** @param {Run} run */
export const stallChart = (run) => marksChart(run, run.stalls, "Stall", () => ["gclog-full", "A thread's stall"]);

/**
 * Both heaps against the clock, which a prediction has in place of time.
 * @param {import("./types").Prediction} prediction
 */
export function predictionChart({ predicted, logged, max_heap: limit }) {
  const [ours, theirs] = [predicted, logged].map((heap) => sawtooth(heap, inBytes(heap.clock)));
  const xs = [0, ...ours.xs, ...theirs.xs].sort((one, other) => one - other);
  /**
   * @param {string} name
   * @param {Heap} heap
   * @param {number} x
   */
  const nearest = (name, heap, x) => {
    const distances = heap.clock.map((clock) => Math.abs(KB * clock - x));
    const index = distances.indexOf(Math.min(...distances));
    return index < 0 ? [] : [`${name}: ${change(heap, index)}, ${afterClock(KB * heap.clock[index])}`];
  };
  const drawn = chart({
    ...heapFrame(Math.max(0, ...ours.ys, ...theirs.ys), limit),
    description: "The heap in use, as predicted and as logged",
    height: 280,
    data: [xs, xs.map(() => null)],
    series: [{}],
    x: clockAxis,
    span: [0, 1.01 * xs[xs.length - 1] || 1],
    tip: (_, x) => [...nearest("Logged", logged, x), ...nearest("Predicted", predicted, x)],
    // The two have no points in common, as series must.
    under(plot) {
      for (const [name, points] of Object.entries({ used: theirs, live: ours })) {
        paint(plot, (canvas, x, y) => {
          points.xs.forEach((clock, index) => canvas.lineTo(x(clock), y(points.ys[index])));
          Object.assign(canvas, { strokeStyle: color(name), lineWidth: 1.25 * uPlot.pxRatio, globalAlpha: 0.85 });
          canvas.lineJoin = "round";
          canvas.stroke();
        });
      }
    },
  });
  return keyed({ used: "Logged", live: "Predicted" }, drawn);
}
