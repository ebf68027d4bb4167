import { bytesAxis, chart, color, legend, line, paint } from "../chart.js";
import { choice, element, minor, note, shareBar, table } from "../dom.js";
import { bytes, count, milliseconds } from "../format.js";

/** @typedef {import("./types").Advice} Advice */
/** @typedef {Advice["collectors"][number]} Collector */

/** @param {string[]} words */
const flags = (words) => element("code.flags", ...words.flatMap((word) => [element("span", word), " "]).slice(0, -1));

/** @param {Advice} advice */
function collectorTable({ collectors, recommended }) {
  const rows = collectors.map((own) => [
    element(
      "div",
      own.name === recommended ? element("strong", `${own.title} (advised)`) : own.title,
      own.within_memory ? "" : ", over the budget",
      own.within_pause ? "" : ", misses the pause goal",
      flags(own.flags),
    ),
    bytes(own.min_heap_bytes),
    minor(bytes(own.ample_heap_bytes)),
    minor(own.container_bytes === null ? "unknown" : bytes(own.container_bytes)),
    minor(count(own.predicted.minor_collections)),
    minor(count(own.predicted.full_collections)),
    minor(milliseconds(own.predicted.pause_total_ms)),
    minor(milliseconds(own.predicted.pause_max_ms)),
  ]);
  const details = ["Ample heap", "Container", "Young", "Full", "Pauses", "Longest"].map(minor);
  return table(["Collector and flags", "Minimum heap", ...details], rows);
}

/** @param {Advice} advice */
function pauseChart({ collectors, mutator_ms: mutatorMs }) {
  const right = 2.5 * Math.max(...collectors.map((own) => Math.max(own.ample_heap_bytes, own.heap_bytes)));
  const heaps = [...new Set(collectors.flatMap((own) => own.curve.map((point) => point.heap_bytes)))];
  heaps.sort((a, b) => a - b);
  const percent = (/** @type {number} */ pauseMs) => (100 * pauseMs) / (pauseMs + mutatorMs);
  const shares = collectors.map(({ curve }) => {
    const byHeap = new Map(curve.map((point) => [point.heap_bytes, percent(point.pause_total_ms)]));
    return heaps.map((heap) => byHeap.get(heap) ?? null);
  });
  return chart({
    description: "The share of the run spent in pauses, by heap size, for each collector",
    height: 240,
    data: [heaps, ...shares],
    series: collectors.map((own) => ({ ...line(own.name), spanGaps: true })),
    x: { ...bytesAxis, label: "Heap" },
    y: { values: (_, ticks) => ticks.map((tick) => `${tick}%`) },
    span: [0, right],
    top: 1.05 * Math.max(1, ...shares.flat().map((share) => share ?? 0)),
    tip: (index) => [
      bytes(heaps[index]),
      ...collectors.flatMap(({ title }, own) => {
        const share = shares[own][index];
        return share === null ? [] : [`${title}: ${share.toFixed(1)}% in pauses`];
      }),
    ],
    over: (plot) => {
      for (const own of collectors) {
        paint(plot, (canvas, x, y) => {
          canvas.fillStyle = color(own.name);
          canvas.arc(x(own.heap_bytes), y(percent(own.predicted.pause_total_ms)), 4 * devicePixelRatio, 0, 2 * Math.PI);
          canvas.fill();
        });
      }
    },
  });
}

/** @param {Collector} collector */
function promotion({ title, promoting_sites: sites, predicted }) {
  if (sites.length === 0) return note(`With these flags, ${title} promotes nothing.`);
  const rows = sites.map(({ name, promoted_bytes: promoted }) => [
    element("code", name),
    shareBar(promoted, predicted.promoted_bytes),
    bytes(promoted),
  ]);
  return table(["Site", "", "Promoted"], rows);
}

/** @param {Advice} advice */
function promotions({ collectors, recommended }) {
  const ordered = [...collectors].sort((a, b) => Number(b.name === recommended) - Number(a.name === recommended));
  const holder = element("div");
  const titles = ordered.map((own) => own.title);
  return [choice(titles, (index) => holder.replaceChildren(promotion(ordered[index]))), holder];
}

/** @param {Advice} advice */
function headroom({ concurrent_collectors: collectors, peak_allocation_bytes_per_s: rate }) {
  const rows = collectors.map((own) => [
    element("div", own.title, flags(own.flags)),
    minor(bytes(own.live_bytes)),
    bytes(own.headroom_bytes),
  ]);
  return [
    note(
      "A rough estimate, not a model. These collect while the program runs, and need room for what it " +
        `allocates meanwhile: up to ${bytes(rate)} a second.`,
    ),
    table(["Collector and flags", minor("Live"), "Headroom"], rows),
  ];
}

/** @type {import("../types").Section[]} */
export const sections = [
  {
    id: "advice",
    title: "Heap and flags",
    render({ chapters }) {
      const advice = /** @type {Advice | undefined} */ (chapters.advice);
      if (!advice) return null;
      return [
        note(
          `Predicted by models of JDK ${advice.jdk}'s collectors. Below the minimum heap, the program fails or ` +
            "thrashes. Past the ample heap, twice as much saves under 2% of the run. Times are estimates: " +
            "“heapwright advise --check” measures them.",
        ),
        collectorTable(advice),
        element("h3", "Time in pauses"),
        legend(Object.fromEntries(advice.collectors.map((own) => [own.name, own.title]))),
        pauseChart(advice),
        note("The dots mark the advised flags."),
        element("h3", "What gets promoted"),
        ...promotions(advice),
        element("h3", "ZGC and Shenandoah"),
        ...headroom(advice),
      ];
    },
  },
];
