import { choice, element, shareBar, table } from "./dom.js";
import { bytes, count, share } from "./format.js";

/** @typedef {import("./types").Usage} Usage */

const SHOWN_AT_FIRST = 10;

/** @type {{ key: keyof Usage, label: string, format: (value: number) => string }[]} */
const measures = [
  { key: "bytes", label: "Allocated", format: bytes },
  { key: "objects", label: "Objects", format: count },
  { key: "peak_bytes", label: "Live at peak", format: bytes },
  { key: "end_bytes", label: "Live at end", format: bytes },
];

/**
 * A table of the largest rows, by a measure that the reader chooses.
 * @template {Usage} Row
 * @param {string} heading of the first column
 * @param {import("./types").Ranking<Row>} ranking
 * @param {Usage} total
 * @param {(row: Row) => Node} name
 */
export function rankingTable(heading, ranking, total, name) {
  const holder = element("div.ranking");
  let expanded = false;

  /** @param {number} chosen */
  function draw(chosen) {
    const { key, label } = measures[chosen];
    const ranked = ranking.rows
      .filter((row) => key === "bytes" || row[key] > 0)
      .sort((a, b) => b[key] - a[key])
      .slice(0, ranking.depth);
    const shown = expanded ? ranked : ranked.slice(0, SHOWN_AT_FIRST);
    const cells = shown.map((row) => [
      name(row),
      shareBar(row[key], total[key]),
      ...measures.map((measure) =>
        element(measure.key === key ? "strong" : "span.minor", measure.format(row[measure.key])),
      ),
    ]);
    const headings = measures.map((measure) => element(measure.key === key ? "strong" : "span.minor", measure.label));
    const covered = shown.reduce((sum, row) => sum + row[key], 0);
    const more = element("button", expanded ? "Show fewer" : `Show ${ranked.length}`);
    more.hidden = ranked.length <= SHOWN_AT_FIRST;
    more.addEventListener("click", () => {
      expanded = !expanded;
      draw(chosen);
      holder.querySelector("button")?.focus();
    });
    const coverage = `${shown.length} of ${count(ranking.count)}, with ${share(covered, total[key])} of “${label}”. `;
    holder.replaceChildren(table([heading, "Share", ...headings], cells), element("p.note", coverage, more));
  }

  const labels = measures.map(({ label }) => label);
  return [choice(labels, draw), holder];
}
