import { element, table } from "../dom.js";
import { bytes, milliseconds } from "../format.js";

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} ms */
export const duration = (ms) => (ms > 0 && ms < 1 ? `${Number((1000 * ms).toPrecision(3))} µs` : milliseconds(ms));

/** @type {Record<import("./types").Measure["unit"], (value: number) => string>} */
export const FORMATS = {
  s: (value) => duration(1000 * value),
  ms: duration,
  bytes,
  count: (value) => compact.format(value),
  share: (value) => `${Number((100 * value).toPrecision(3))}%`,
  ratio: (value) => `${Number(value.toPrecision(3))}`,
};

/**
 * @template T
 * @param {T[]} values
 */
export const distinct = (values) => [...new Set(values)];

/**
 * @param {Pick<import("./types").Table, "headings" | "text_columns"> & { rows: import("../dom.js").Child[][] }} source
 * @param {boolean} endsInText whether the last column holds words
 */
export function studyTable({ headings, rows, text_columns: textColumns }, endsInText = true) {
  const made = table(headings, rows);
  made.classList.add("study");
  for (const cell of made.querySelectorAll("td, th")) {
    const column = /** @type {HTMLTableCellElement} */ (cell).cellIndex;
    cell.classList.toggle("words", column < textColumns || (endsInText && column === headings.length - 1));
  }
  return made;
}

/** @param {import("./types").Facts} facts */
export const factList = (facts) => element("dl", ...facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)]));

/**
 * A list to choose from, which is hidden if there is no choice.
 * @param {string} label
 * @param {string[]} options
 * @param {() => void} changed
 */
export function menu(label, options, changed) {
  const select = element("select", ...options.map((option) => element("option", option)));
  select.setAttribute("aria-label", label);
  select.addEventListener("change", changed);
  const box = element("label.menu", label, select);
  box.hidden = options.length < 2;
  return { box, chosen: () => select.selectedIndex };
}
