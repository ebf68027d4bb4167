import uPlot from "uplot";
import { bytesAxis, chart, color, paint } from "../chart.js";
import { bytes, multiple } from "../format.js";

/** @typedef {import("./types").Curve & { index: number }} Curve with its place among all, which gives its colour */
/** @typedef {import("./types").Measure} Measure */
/** @typedef {import("./types").Point} Point */

const COLORS = 9;
const DASHES = [[], [8, 4], [2, 3]];
const MOST_TIP_LINES = 10;

/** @param {{ index: number }} curve */
export const colorOf = ({ index }) => `curve-${index % COLORS}`;
/** @param {{ index: number }} curve */
export const dashOf = ({ index }) => DASHES[Math.floor(index / COLORS) % DASHES.length];

/** @param {Point} point */
export const failureOf = ({ failure }) => (failure === "verify-failed" ? "fails verification" : "runs out of memory");

/**
 * A cross for each run that failed, in a row for each curve that has any.
 * @param {uPlot} plot
 * @param {Curve[]} failing
 */
function paintFailures(plot, failing) {
  const pixel = uPlot.pxRatio;
  const arm = 3 * pixel;
  const gap = Math.min(9 * pixel, plot.bbox.height / 6 / failing.length);
  failing.forEach((curve, row) =>
    paint(plot, (canvas, x) => {
      const y = plot.bbox.top + 2 * arm + row * gap;
      for (const { heap } of curve.points.filter(({ failure }) => failure)) {
        for (const side of [-arm, arm]) {
          canvas.moveTo(x(heap) - arm, y - side);
          canvas.lineTo(x(heap) + arm, y + side);
        }
      }
      canvas.strokeStyle = color(colorOf(curve));
      canvas.lineWidth = 1.5 * pixel;
      canvas.setLineDash([]);
      canvas.stroke();
    }),
  );
}

/**
 * What was found in a heap of one size, the dearest first.
 * @param {Curve[]} curves
 * @param {Measure} measure
 * @param {number} heap
 */
function tipAt(curves, { key, format }, heap) {
  const found = curves
    .flatMap((curve) => curve.points.filter((point) => point.heap === heap).map((point) => ({ curve, point })))
    .sort((a, b) => (b.point[key] ?? Number.MAX_VALUE) - (a.point[key] ?? Number.MAX_VALUE));
  const { peak } = found[0].curve;
  const onePeak = peak > 0 && found.every(({ curve }) => curve.peak === peak);
  const lines = found.map(({ curve, point }) => {
    const value = point[key];
    return `${curve.name}: ${value === undefined ? failureOf(point) : format(value)}`;
  });
  const hidden = lines.length - MOST_TIP_LINES;
  return [
    `A heap of ${bytes(heap)}${onePeak ? `, ${multiple(heap, peak)} the peak` : ""}`,
    ...lines.slice(0, MOST_TIP_LINES),
    ...(hidden > 0 ? [`and ${hidden} more`] : []),
  ];
}

/**
 * @param {Curve[]} curves at least one, each with its points in order of size
 * @param {Measure} measure
 */
export function curvesChart(curves, measure) {
  // A failure breaks its line, whereas a size that only other curves have does not.
  const data = uPlot.join(
    curves.map(({ points }) => [points.map(({ heap }) => heap), points.map((point) => point[measure.key] ?? null)]),
  );
  const heaps = data[0];
  const [least, most] = [heaps[0], heaps[heaps.length - 1]];
  const failing = curves.filter(({ points }) => points.some(({ failure }) => failure));
  return chart({
    description: `${measure.label} against the size of the heap`,
    height: 380,
    data,
    series: curves.map((curve) => {
      const stroke = () => color(colorOf(curve));
      return { stroke, width: 2, dash: dashOf(curve), points: { show: true, size: 5, fill: stroke } };
    }),
    x: { ...bytesAxis, label: "Heap size" },
    y: measure.axis,
    logarithmic: least > 0 && most > 16 * least,
    span: [least / 1.08, most * 1.02 + 1],
    top: (highest) => (highest || 1) * (failing.length > 0 ? 1.25 : 1.05),
    tip: (index) => tipAt(curves, measure, heaps[index]),
    over: (plot) => paintFailures(plot, failing),
  });
}
