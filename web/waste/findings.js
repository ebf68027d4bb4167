import { element, note } from "../dom.js";
import { bytes, count } from "../format.js";

const SHOWN_AT_FIRST = 4;

/** @param {string} chain */
export const keptBy = (chain) => element("div.detail", "kept by ", element("code", chain));

/** @param {import("./types").Code} code */
export function excerpt(code) {
  const indent = Math.min(...code.filter(({ text }) => text.trim()).map(({ text }) => text.search(/\S/)));
  const lines = code.map(({ number, text, marked }) =>
    element(
      marked && code.length > 1 ? "code.marked" : "code",
      element("span.faint", String(number)),
      text.slice(indent),
    ),
  );
  return code.length === 0 ? [] : [element("div.excerpt", ...lines)];
}

/** @param {import("./types").Finding} finding */
function card({ kind, title, problem, advice, chain, average_saving, peak_saving, code }) {
  const saving = `Saves ${bytes(average_saving)} on average, and ${bytes(peak_saving)} of the peak`;
  return element(
    `article.finding.${kind}`,
    element("header", element("strong", title), element("span", saving)),
    element("p", `${problem} ${advice}`),
    ...excerpt(code),
    keptBy(chain),
  );
}

/** @param {import("./types").Waste} waste */
export function findings({ findings: all, finding_count }) {
  if (finding_count === 0) return [note("None: nothing that the application could fix is large enough.")];
  /** @type {HTMLElement[]} */
  const cards = all.map(card);
  const rest = cards.splice(SHOWN_AT_FIRST);
  if (finding_count > all.length) rest.push(note(`“heapwright profile --json” lists all ${count(finding_count)}.`));
  if (rest.length > 0)
    cards.push(element("details", element("summary", `${finding_count - cards.length} more`), ...rest));
  return cards;
}
