import uPlot from "uplot";
import { bytesAxis, chart, color, paint, paintLevel } from "../chart.js";
import { bytes } from "../format.js";

/** @typedef {{ name: string, saved_bytes: number, work_ratio: number }} Policy */
/** @typedef {{ oracle_saved: number, policies: Policy[], rows: string[][] }} TradeOff */
/** @typedef {{ names: string[], extra: number, saved: number }} Spot `extra` is the marking work, in percent */

/** @param {number} percent */
const signed = (percent) => `${Math.round(percent) > 0 ? "+" : ""}${Math.round(percent) || 0}%`;

/**
 * Policies that would be drawn on top of one another share a spot.
 * @param {Policy[]} policies
 * @param {number} top of the chart
 */
function spotsOf(policies, top) {
  /** @type {Spot[]} */
  const spots = [{ names: ["reachability"], extra: 0, saved: 0 }];
  for (const { name, saved_bytes: saved, work_ratio: ratio } of policies) {
    const extra = 100 * (ratio - 1);
    const near = spots.find((spot) => Math.abs(spot.extra - extra) < 1 && Math.abs(spot.saved - saved) < top / 100);
    if (near) near.names.push(name);
    else spots.push({ names: [name], extra, saved });
  }
  return spots.sort((a, b) => a.extra - b.extra);
}

/**
 * A label goes in the first place beside its dot that is free. If none is, the tip still has it.
 * @param {uPlot} plot
 * @param {Spot[]} spots
 */
function paintLabels(plot, spots) {
  const pixel = uPlot.pxRatio;
  const [height, gap, { bbox }] = [14 * pixel, 8 * pixel, plot];
  paint(plot, (canvas, x, y) => {
    canvas.font = `${12 * pixel}px system-ui, sans-serif`;
    canvas.fillStyle = color("text");
    canvas.textAlign = "left";
    canvas.textBaseline = "middle";
    const taken = spots.map(({ extra, saved }) => ({ left: x(extra) - gap / 2, width: gap, middle: y(saved) }));
    for (const { names, extra, saved } of spots) {
      const text = names.length > 2 ? `${names[0]} and ${names.length - 1} more` : names.join("; ");
      const { width } = canvas.measureText(text);
      const place = [1, -1, 2, -2]
        .flatMap((row) =>
          [x(extra) + gap / 2, x(extra) - gap / 2 - width].map((left) => ({ left, width, middle: y(saved) + row * height })),
        )
        .find(
          ({ left, middle }) =>
            bbox.left <= left &&
            left + width <= bbox.left + bbox.width &&
            middle + height / 2 <= bbox.top + bbox.height &&
            !taken.some((box) => Math.abs(box.middle - middle) < 0.9 * height && box.left < left + width && left < box.left + box.width),
        );
      if (!place) continue;
      taken.push(place);
      canvas.fillText(text, place.left, place.middle);
    }
  });
}

/** @param {TradeOff} tradeOff */
export function tradeOffChart({ oracle_saved: oracle, policies }) {
  const top = 1.15 * Math.max(oracle, ...policies.map((policy) => policy.saved_bytes), 1);
  const spots = spotsOf(policies, top);
  const extras = spots.map(({ extra }) => extra);
  const margin = Math.max(5, (extras[extras.length - 1] - extras[0]) / 8);
  /** @type {[number, number]} */
  const span = [extras[0] - margin, extras[extras.length - 1] + margin];
  const stroke = () => color("live");
  return chart({
    description: "Memory saved against extra marking work, for each policy",
    height: 340,
    data: [extras, spots.map(({ saved }) => saved)],
    series: [{ stroke, paths: () => null, points: { show: true, size: 9, fill: stroke } }],
    x: { label: "Extra marking work", values: (_, ticks) => ticks.map(signed) },
    y: { ...bytesAxis, label: "Memory saved" },
    span,
    top,
    tip(_, x, y) {
      const distance = (/** @type {Spot} */ spot) => Math.hypot((spot.extra - x) / (span[1] - span[0]), (spot.saved - y) / top);
      const { names, extra, saved } = spots.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best));
      return [...names, `${bytes(saved)} saved, ${signed(extra)} marking work`];
    },
    under: (plot) => paintLevel(plot, oracle, `The oracle saves ${bytes(oracle)}`),
    over: (plot) => paintLabels(plot, spots),
  });
}
