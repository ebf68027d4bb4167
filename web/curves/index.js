import { bytesAxis } from "../chart.js";
import { choice, element, minor, note, table } from "../dom.js";
import { bytes, count, milliseconds, multiple } from "../format.js";
import { colorOf, curvesChart, dashOf, failureOf } from "./plot.js";

/** @typedef {import("./plot.js").Curve} Curve */
/** @typedef {import("./types").Measure} Measure */

// More lines than this cannot be told apart, so the rest start hidden.
const SHOWN_AT_FIRST = 27;

/** @type {import("uplot").Axis} */
const timeAxis = { values: (_, ticks) => ticks.map((tick) => milliseconds(tick).replace(/\.0+ /, " ")) };
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });
/** @type {import("uplot").Axis} */
const countAxis = { values: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? compact.format(tick) : "")) };

/** @type {Measure[]} */
const MEASURES = [
  { key: "gc_ms", label: "GC time", format: milliseconds, axis: timeAxis },
  { key: "max_pause_ms", label: "Longest pause", format: milliseconds, axis: timeAxis },
  { key: "collections", label: "Collections", format: count, axis: countAxis },
  { key: "marked", label: "Marked", format: bytes, axis: bytesAxis },
  { key: "copied", label: "Copied", format: bytes, axis: bytesAxis },
  { key: "misses", label: "Cache misses", format: count, axis: countAxis },
];

/**
 * A curve's name and colour, as a button that hides and shows it.
 * @param {Curve} curve
 * @param {Set<Curve>} shown
 * @param {() => void} changed
 */
function toggle(curve, shown, changed) {
  const stroke = element("span.stroke");
  stroke.style.borderTopColor = `var(--${colorOf(curve)})`;
  const [dash] = dashOf(curve);
  stroke.style.borderTopStyle = dash === undefined ? "solid" : dash > 2 ? "dashed" : "dotted";
  const button = element("button.curve", stroke, curve.name);
  const show = () => button.setAttribute("aria-pressed", String(shown.has(curve)));
  button.addEventListener("click", () => {
    if (!shown.delete(curve)) shown.add(curve);
    show();
    changed();
  });
  show();
  return button;
}

/**
 * The ends of a curve: its smallest and its largest heap that is enough.
 * @param {Curve} curve
 * @param {Measure} measure
 * @returns {import("../dom.js").Child[]}
 */
function ends({ peak, points }, { key, format }) {
  const finished = points.filter(({ failure }) => !failure);
  if (finished.length === 0) return [element("span.faint", "none"), minor(""), "", minor("")];
  return [finished[0], finished[finished.length - 1]].flatMap((point) => [
    element("span", bytes(point.heap), element("div.detail", peak > 0 ? multiple(point.heap, peak) : "")),
    minor(format(point[key] ?? 0)),
  ]);
}

/**
 * Warns of a failure in a larger heap than one that was enough, or of a fault.
 * @param {Curve} curve
 */
function warning({ points }) {
  const first = points.findIndex(({ failure }) => !failure);
  const odd = points.filter(({ failure }, index) => failure === "verify-failed" || (failure && 0 <= first && first < index));
  const last = odd.at(-1);
  return last ? [element("div.detail", `${failureOf(last)} in ${bytes(last.heap)}`)] : [];
}

/**
 * @param {import("./types").Curve} curve
 * @param {number} index
 * @returns {Curve}
 */
function inOrder(curve, index) {
  const byHeap = new Map(curve.points.map((point) => [point.heap, point]));
  return { ...curve, index, points: [...byHeap.values()].sort((a, b) => a.heap - b.heap) };
}

/** @param {Curve[]} curves */
function explorer(curves) {
  const measures = MEASURES.filter(
    ({ key }) => key !== "misses" || curves.some(({ points }) => points.some((point) => key in point)),
  );
  const shown = new Set(curves.slice(0, SHOWN_AT_FIRST));
  const [plot, summary] = [element("div"), element("div")];
  let measure = measures[0];
  const draw = () => {
    const visible = curves.filter((curve) => shown.has(curve));
    plot.replaceChildren(visible.length > 0 ? curvesChart(visible, measure) : note("Choose a collector below."));
  };
  const names = curves.map((curve) => element("div", toggle(curve, shown, draw), ...warning(curve)));
  const picker = choice(
    measures.map(({ label }) => label),
    (index) => {
      measure = measures[index];
      draw();
      const headings = ["Collector", "First point", minor(measure.label), "Last point", minor(measure.label)];
      const rows = curves.map((curve) => [names[curve.index], ...ends(curve, measure)]);
      summary.replaceChildren(table(headings, rows));
    },
  );
  return [picker, plot, summary];
}

/** @type {import("../types").Section[]} */
export const sections = [
  {
    id: "curves",
    title: "Time and space",
    render(report) {
      const curves = /** @type {import("./types").Curve[] | undefined} */ (report.chapters.curves);
      if (!curves) return null;
      const more = "total" in report ? " “heapwright sweep -o” draws this for any collectors, sizes and options." : "";
      return [
        note(
          "What a larger heap buys. Each point is one simulation of the whole trace, and a cross is one that " +
            "failed. Counts are exact; times are modelled from them, and GC time is pauses, concurrent work and " +
            `barriers. Click a name to hide its curve.${more}`,
        ),
        ...explorer(curves.map(inOrder)),
      ];
    },
  },
];
