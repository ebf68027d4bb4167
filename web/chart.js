import uPlot from "uplot";
import { element } from "./dom.js";
import { bytes, roundBytes } from "./format.js";

const FONT = "system-ui, sans-serif";

/** @param {string} name a custom property of page.css, which follows the theme */
export const color = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** @type {uPlot.Axis} */
export const bytesAxis = {
  incrs: Array.from({ length: 63 }, (_, power) => 2 ** power),
  values: (_, ticks) => ticks.map(roundBytes),
};

/** @type {uPlot.Axis} */
export const clockAxis = { ...bytesAxis, label: "Allocated so far" };

/** @param {number} clock */
export const afterClock = (clock) => `after ${bytes(clock)} of allocation`;

/**
 * @param {string} name of its colour
 * @returns {uPlot.Series}
 */
export const line = (name) => ({ stroke: () => color(name), width: 1.5, points: { show: false } });

/**
 * A key to a chart's colours.
 * @param {Record<string, string>} entries labels by colour name
 */
export function legend(entries) {
  const items = Object.entries(entries).map(([name, label]) => {
    const swatch = element("span.swatch");
    swatch.style.background = `var(--${name})`;
    return element("span", swatch, label);
  });
  return element("div.legend", ...items);
}

/**
 * Draws on a chart, clipped to its plotting area.
 * @param {uPlot} plot
 * @param {(canvas: CanvasRenderingContext2D, x: (value: number) => number, y: (value: number) => number) => void} draw
 *   is given the functions that turn values into pixels
 */
export function paint(plot, draw) {
  const { ctx, bbox } = plot;
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.beginPath();
  draw(
    ctx,
    (value) => plot.valToPos(value, "x", true),
    (value) => plot.valToPos(value, "y", true),
  );
  ctx.restore();
}

/**
 * A dashed level across a chart, with a label above it.
 * @param {uPlot} plot
 * @param {number} value
 * @param {string} label
 */
export function paintLevel(plot, value, label) {
  const { bbox } = plot;
  const pixel = uPlot.pxRatio;
  paint(plot, (canvas, _, y) => {
    canvas.strokeStyle = canvas.fillStyle = color("faint");
    canvas.lineWidth = pixel;
    canvas.setLineDash([4 * pixel, 4 * pixel]);
    canvas.moveTo(bbox.left, y(value));
    canvas.lineTo(bbox.left + bbox.width, y(value));
    canvas.stroke();
    canvas.font = `${12 * pixel}px ${FONT}`;
    canvas.textAlign = "left";
    canvas.textBaseline = "bottom";
    canvas.fillText(label, bbox.left + 6 * pixel, y(value) - 3 * pixel);
  });
}

/**
 * @typedef {object} Chart
 * @property {string} description for those who cannot see it
 * @property {number} height
 * @property {uPlot.AlignedData} data
 * @property {uPlot.Series[]} series one for each array of `data` after the first
 * @property {uPlot.Axis} x
 * @property {uPlot.Axis} y
 * @property {[number, number]} span of the x axis, until the reader zooms
 * @property {number | ((highest: number) => number)} top of the y axis, or how it follows the values in view
 * @property {boolean} [logarithmic] whether the x axis is, with a tick at each power of two
 * @property {number} [logarithmicFrom] makes the y axis logarithmic, in whole decades from this value to `top`
 * @property {(index: number, x: number, y: number) => string[]} tip lines for the nearest point, or the pointer
 * @property {(plot: uPlot) => void} [under] paints beneath the series
 * @property {(plot: uPlot) => void} [over]
 * @property {string} [group] charts of one group zoom together
 */

/** @type {uPlot.Axis} As many as have room. */
const powersOfTwo = {
  splits(plot, _, min, max) {
    const [first, last] = [Math.ceil(Math.log2(min)), Math.floor(Math.log2(max))];
    const stride = Math.ceil((72 * (last - first + 1)) / plot.width) || 1;
    return Array.from({ length: Math.floor((last - first) / stride) + 1 }, (__, step) => 2 ** (first + step * stride));
  },
  filter: (_, ticks) => ticks,
};

/**
 * @param {uPlot.Axis} axis
 * @returns {uPlot.Axis}
 */
const themed = (axis) => ({
  stroke: () => color("faint"),
  font: `12px ${FONT}`,
  labelFont: `12px ${FONT}`,
  labelSize: 18,
  grid: { stroke: () => color("grid"), width: 1 },
  ticks: { show: false },
  ...axis,
});

/**
 * @param {uPlot} plot
 * @param {HTMLElement} box
 * @param {Chart["tip"]} tip
 */
function moveTip(plot, box, tip) {
  const { left = -1, top = -1, idx } = plot.cursor;
  if (typeof idx !== "number" || left < 0) return box.remove();
  const lines = tip(idx, plot.posToVal(left, "x"), plot.posToVal(top, "y"));
  box.replaceChildren(...lines.map((text) => element("div", text)));
  plot.over.append(box);
  const fits = left + box.offsetWidth + 12 < plot.over.clientWidth;
  box.style.left = `${fits ? left + 12 : Math.max(-40, left - box.offsetWidth - 12)}px`;
  box.style.top = `${Math.max(0, top - box.offsetHeight - 8)}px`;
}

/**
 * @param {Chart} spec
 * @param {number} width
 * @returns {uPlot.Options}
 */
function options(spec, width) {
  const tip = element("div.tip");
  const xs = spec.data[0];
  const { top, logarithmicFrom: bottom } = spec;
  return {
    width,
    height: spec.height,
    padding: [8, 28, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, sync: spec.group ? { key: spec.group } : undefined },
    scales: {
      x: {
        time: false,
        ...(spec.logarithmic && { distr: 3, log: 2 }),
        range: (_, min, max) => (min <= xs[0] && max >= xs[xs.length - 1] ? spec.span : [min, max]),
      },
      y: bottom
        ? { distr: 3, range: [10 ** Math.floor(Math.log10(bottom)), 10 ** Math.ceil(Math.log10(Number(top)))] }
        : { range: typeof top === "number" ? [0, top] : (_, __, highest) => [0, top(highest ?? 0)] },
    },
    axes: [themed({ size: 26, space: 72, ...(spec.logarithmic && powersOfTwo), ...spec.x }), themed({ size: 62, ...spec.y })],
    series: [{}, ...spec.series],
    hooks: {
      drawAxes: [(drawn) => spec.under?.(drawn)],
      draw: [(drawn) => spec.over?.(drawn)],
      setCursor: [(moved) => moveTip(moved, tip, spec.tip)],
    },
  };
}

/**
 * A chart that is drawn once it has a place, and follows the width of that place and the theme.
 * @param {Chart} spec
 */
export function chart(spec) {
  const holder = element("div.chart");
  holder.setAttribute("role", "img");
  holder.setAttribute("aria-label", spec.description);
  holder.style.height = `${spec.height}px`;
  /** @type {uPlot | undefined} */
  let plot;
  new ResizeObserver(() => {
    const width = holder.clientWidth;
    if (width === 0) return;
    plot?.setSize({ width, height: spec.height });
    plot ??= new uPlot(options(spec, width), spec.data, holder);
  }).observe(holder);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => plot?.redraw());
  return holder;
}
