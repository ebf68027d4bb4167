import { afterClock, bytesAxis, chart, clockAxis, color, legend, line, paint, paintLevel } from "../chart.js";
import { element, minor, note, table } from "../dom.js";
import { bytes, count, milliseconds, multiple } from "../format.js";

/** @typedef {import("../types").Report} Report */
/** @typedef {import("../types").Replay} Replay */

// Above the heap's size, for its label.
const HEADROOM = 1.15;

/**
 * What all the charts share, so that they can be compared by eye.
 * @param {Report} report
 */
const frame = ({ total }) => ({
  height: 210,
  x: clockAxis,
  y: bytesAxis,
  span: /** @type {[number, number]} */ ([0, total.bytes]),
  group: "collectors",
});

/**
 * @param {Report} report
 * @param {Replay} replay
 */
function timelineChart(report, { collector, heap_bytes: heap, timeline: { clock, used } }) {
  const { clock: liveClock, live } = report.timeline;
  return chart({
    ...frame(report),
    description: `The heap in use under ${collector}`,
    data: [clock, used],
    series: [line("used")],
    top: HEADROOM * heap,
    tip: (index) => [`${bytes(used[index])} in use`, afterClock(clock[index])],
    under: (plot) =>
      paint(plot, (canvas, x, y) => {
        canvas.moveTo(x(0), y(0));
        live.forEach((size, index) => canvas.lineTo(x(liveClock[index]), y(size)));
        canvas.lineTo(x(liveClock[live.length - 1]), y(0));
        canvas.fillStyle = color("live-fill");
        canvas.fill();
      }),
    over: (plot) => paintLevel(plot, heap, `Heap ${bytes(heap)}`),
  });
}

/**
 * A pixel for each cell of each snapshot, with address 0 at the bottom.
 * @param {number[][]} tenths
 */
function occupancyImage(tenths) {
  const [width, height] = [tenths.length, tenths[0].length];
  const pixels = new ImageData(width, height);
  tenths.forEach((cells, column) =>
    cells.forEach((filled, cell) => {
      pixels.data[4 * ((height - 1 - cell) * width + column) + 3] = filled && (255 * (1 + 0.9 * filled)) / 10;
    }),
  );
  const image = Object.assign(element("canvas"), { width, height });
  const canvas = /** @type {CanvasRenderingContext2D} */ (image.getContext("2d"));
  canvas.putImageData(pixels, 0, 0);
  canvas.globalCompositeOperation = "source-in";
  canvas.fillStyle = color("occupied");
  canvas.fillRect(0, 0, width, height);
  return image;
}

/**
 * @param {Report} report
 * @param {Replay} replay
 */
function occupancyChart(report, { collector, heap_bytes: heap, allocated_bytes: end, occupancy }) {
  const { cell_bytes: cellBytes, clock, snapshots } = occupancy;
  const tenths = snapshots.map((snapshot) => [...snapshot].map((digit) => parseInt(digit, 11)));
  // Some collectors give large objects addresses above the others.
  const limit = Math.max(heap, ...snapshots.map((snapshot) => snapshot.replace(/0+$/, "").length * cellBytes));
  // A snapshot stands for the stretch of the clock that is nearer to it than to any other.
  const edges = [0, ...clock.slice(1).map((next, index) => (clock[index] + next) / 2), end];
  return chart({
    ...frame(report),
    description: `Which addresses are occupied under ${collector}`,
    data: [clock, clock.map(() => null)],
    series: [{}],
    x: { ...clockAxis, grid: { show: false } },
    y: { ...bytesAxis, grid: { show: false } },
    top: Math.max(limit, HEADROOM * heap),
    tip(index, _, address) {
      const cell = Math.max(0, Math.floor(address / cellBytes));
      const filled = tenths[index][cell];
      const state = filled === 10 ? "Over 90% occupied" : filled ? `Up to ${10 * filled}% occupied` : "Empty";
      return [`${state} at address ${bytes(cell * cellBytes)}`, afterClock(clock[index])];
    },
    under: (plot) =>
      paint(plot, (canvas, x, y) => {
        canvas.fillStyle = color("panel");
        canvas.fillRect(x(0), y(limit), x(end) - x(0), y(0) - y(limit));
        const image = occupancyImage(tenths);
        const top = y(image.height * cellBytes);
        canvas.imageSmoothingEnabled = false;
        clock.forEach((_, index) => {
          const [left, right] = [edges[index], edges[index + 1]].map((edge) => Math.round(x(edge)));
          canvas.drawImage(image, index, 0, 1, image.height, left, top, right - left, y(0) - top);
        });
      }),
  });
}

/**
 * @param {Report} report
 * @param {Replay} replay
 */
function replayCharts(report, replay) {
  const settings = replay.settings.map(([name, value]) => `--${name} ${value}`).join(" ");
  const charts = element("div.pair");
  if (replay.timeline.clock.length > 0) {
    const key = legend({ used: "In use", "live-fill": "Live" });
    charts.append(element("div", key, timelineChart(report, replay)));
  }
  if (replay.occupancy.clock.length > 0) {
    const key = legend({ occupied: "Occupied addresses", panel: "Free" });
    charts.append(element("div", key, occupancyChart(report, replay)));
  }
  const stop = `It runs out of memory ${afterClock(replay.allocated_bytes)}. A larger --heap would show the rest.`;
  const failure = element("div.caveats", element("p", stop), element("p.detail", replay.failure));
  return element(
    "article",
    element("h3", replay.collector, " ", element("code.faint", settings)),
    ...(replay.failure ? [failure] : []),
    charts,
  );
}

/** @param {Replay} replay */
const totals = (replay) => [
  replay.failure ? element("span", replay.collector, element("div.detail", "ran out of memory")) : replay.collector,
  count(replay.minor_collections),
  count(replay.full_collections),
  minor(bytes(replay.marked_bytes)),
  minor(bytes(replay.copied_bytes)),
  milliseconds(replay.pause_ms),
  minor(milliseconds(replay.max_pause_ms)),
  minor(milliseconds(replay.other_ms)),
];

/** @type {import("../types").Section} */
export const collectors = {
  id: "collectors",
  title: "Collectors",
  render(report) {
    const { replays, total } = report;
    if (replays.length === 0) return null;
    const heap = replays[0].heap_bytes;
    const headings = [
      ...["Collector", "Minor", "Full", minor("Marked"), minor("Copied")],
      ...["Pauses", minor("Longest"), minor("Other work")],
    ];
    return [
      note(
        `The trace, replayed under each collector in a heap of ${bytes(heap)} ` +
          `(${multiple(heap, total.peak_bytes)} the peak live size). Counts of collections and bytes are exact. ` +
          "Times are modelled from them, not measured. Other work is barriers and concurrent marking. " +
          "The report's --gc chooses the collectors, and --gc all shows every one.",
      ),
      table(headings, replays.map(totals)),
      ...replays.map((replay) => replayCharts(report, replay)),
    ];
  },
};
