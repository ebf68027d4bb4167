import uPlot from "uplot";
import { chart, color, paint } from "../chart.js";
import { colorOf, dashOf } from "../curves/plot.js";
import { element, note } from "../dom.js";

/** @typedef {import("./types").Line} Line */

/**
 * @typedef {object} Axis
 * @property {string} label
 * @property {(value: number) => string} format
 * @property {number[]} [steps] between ticks, where not every step would read well
 * @property {boolean} [logarithmic]
 */

/**
 * A whisker for each interval, and a cross at the top for each cell that failed.
 * @param {uPlot} plot
 * @param {Line[]} lines
 */
function paintMarks(plot, lines) {
  const arm = 3 * uPlot.pxRatio;
  const failing = lines.filter(({ points }) => points.some(({ failure }) => failure));
  for (const line of lines) {
    paint(plot, (canvas, x, y) => {
      /** @type {(...ends: number[]) => void} */
      const stroke = (x0, y0, x1, y1) => {
        canvas.moveTo(x0, y0);
        canvas.lineTo(x1, y1);
      };
      for (const { x: value, low, high, failure } of line.points) {
        const at = x(value);
        if (typeof low === "number" && typeof high === "number") {
          stroke(at, y(low), at, y(high));
          for (const end of [y(low), y(high)]) stroke(at - arm, end, at + arm, end);
        }
        const row = plot.bbox.top + arm * (2 + 3 * failing.indexOf(line));
        if (failure) for (const side of [-arm, arm]) stroke(at - arm, row - side, at + arm, row + side);
      }
      canvas.strokeStyle = color(colorOf(line));
      canvas.lineWidth = uPlot.pxRatio;
      canvas.setLineDash([]);
      canvas.stroke();
    });
  }
}

/** @param {Line[]} lines */
function key(lines) {
  const entries = lines.map((line) => {
    const stroke = element("span.stroke");
    const [dash] = dashOf(line);
    stroke.style.borderTop = `3px ${dash === undefined ? "solid" : dash > 2 ? "dashed" : "dotted"} var(--${colorOf(line)})`;
    return element("span", stroke, line.name);
  });
  return element("div.legend", ...entries);
}

/**
 * @param {Line[]} lines
 * @param {number} at
 * @param {Axis} y
 */
function valuesAt(lines, at, { format }) {
  const found = lines.flatMap(({ name, points }) => points.filter(({ x }) => x === at).map((point) => ({ name, ...point })));
  return found
    .sort((a, b) => (b.y ?? Number.MAX_VALUE) - (a.y ?? Number.MAX_VALUE))
    .map(({ name, y, low, high, failure }) => {
      const interval = typeof low === "number" && typeof high === "number" ? ` (${format(low)} to ${format(high)})` : "";
      return `${name}: ${[y === null ? "" : format(y) + interval, failure].filter(Boolean).join(", ") || "unknown"}`;
    });
}

/**
 * @param {Axis} axis
 * @returns {uPlot.Axis}
 */
const ticksOf = ({ format, steps }) => ({
  values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : format(tick).replace(/\.0+ /, " "))),
  ...(steps && { incrs: steps }),
});

/** @type {uPlot.Axis} */
const decades = {
  splits(_, __, min, max) {
    const [first, last] = [Math.round(Math.log10(min)), Math.round(Math.log10(max))];
    return Array.from({ length: last - first + 1 }, (___, step) => 10 ** (first + step));
  },
  filter: (_, ticks) => ticks,
};

/**
 * Lines with their key, or a note if none has a point.
 * @param {Line[]} all
 * @param {Axis} x
 * @param {Axis} y
 * @returns {HTMLElement[]}
 */
export function linesChart(all, x, y) {
  const lines = all.filter(({ points }) => points.some((point) => point.y !== null || point.failure));
  if (lines.length === 0) return [note(`${y.label}: nothing is known.`)];
  const data = uPlot.join(
    lines.map(({ points }) => {
      const sorted = [...new Map(points.map((point) => [point.x, point.y]))].sort((a, b) => a[0] - b[0]);
      return [sorted.map(([at]) => at), sorted.map(([, value]) => value)];
    }),
  );
  const xs = data[0];
  const [least, most] = [xs[0], xs[xs.length - 1]];
  const margin = (most - least) / 30 || most / 10 || 1;
  const points = lines.flatMap((line) => line.points);
  const values = points.flatMap((point) => (point.y === null ? [] : [point.y]));
  // A wide interval is cut off, rather than flatten every line.
  const highest = Math.min(1.5 * Math.max(0, ...values), Math.max(0, ...values, ...points.map(({ high }) => high ?? 0))) || 1;
  const drawn = chart({
    description: `${y.label} against ${x.label}`,
    height: 340,
    data,
    series: lines.map((line) => {
      const stroke = () => color(colorOf(line));
      return { stroke, width: 2, dash: dashOf(line), points: { show: line.points.length <= 16, size: 5, fill: stroke } };
    }),
    x: { ...ticksOf(x), label: x.label },
    y: { ...ticksOf(y), ...(y.logarithmic && decades) },
    logarithmic: x.logarithmic,
    span: x.logarithmic ? [least / 1.1, most * 1.1] : [least === 0 ? 0 : least - margin, most + margin],
    top: highest * (points.some(({ failure }) => failure) ? 1.25 : 1.05),
    ...(y.logarithmic && { logarithmicFrom: Math.min(highest, ...values.filter((value) => value > 0)) }),
    tip: (index) => [`${x.label}: ${x.format(xs[index])}`, ...valuesAt(lines, xs[index], y)],
    over: (plot) => paintMarks(plot, lines),
  });
  return [element("h3", y.label), drawn, key(lines)];
}
