import { element, frameName, qualified, shareBar, table } from "../dom.js";
import { bytes, count } from "../format.js";
import { sum } from "./bands.js";
import { excerpt, keptBy } from "./findings.js";

/** @typedef {import("./types").Site} Site */

const SHOWN_AT_FIRST = 10;

/** @type {{ label: string, of: (site: Site) => number }[]} */
const MEASURES = [
  { label: "Wasted", of: ({ phases }) => phases[2] + phases[3] },
  { label: "Drag", of: ({ phases }) => phases[2] },
  { label: "Void", of: ({ phases }) => phases[3] },
  { label: "Lag", of: ({ phases }) => phases[0] },
  { label: "Wasted at peak", of: (site) => site.peak_wasted },
];

/** @param {Site} site */
function siteName({ class: type, frame, caller, chain, code }) {
  const name = element("div", qualified(type));
  if (frame) name.append(element("div.detail", "at ", frameName(frame)));
  if (caller) name.append(element("div.detail", "for ", frameName(caller)));
  name.append(...excerpt(code));
  if (chain) name.append(keptBy(chain));
  return name;
}

/** @param {import("./types").Waste} waste */
export function siteTable({ sites, site_count, total, peak_bytes }) {
  const holder = element("div.waste-sites");
  let expanded = false;

  /** @param {number} chosen */
  function draw(chosen) {
    const { of } = MEASURES[chosen];
    const ranked = [...sites.rows].sort((a, b) => of(b) - of(a)).slice(0, sites.depth);
    const shown = expanded ? ranked : ranked.slice(0, SHOWN_AT_FIRST);
    const whole = chosen === MEASURES.length - 1 ? peak_bytes : sum(total);
    /** @type {(index: number, child: Node | string) => Node} */
    const cell = (index, child) => element(index === chosen ? "strong" : "span.minor", child);
    const headings = MEASURES.map(({ label }, index) => {
      const button = element("button", label);
      button.setAttribute("aria-pressed", String(index === chosen));
      button.addEventListener("click", () => {
        draw(index);
        holder.querySelectorAll("button")[index].focus();
      });
      return cell(index, button);
    });
    const rows = shown.map((site) => [
      siteName(site),
      shareBar(of(site), whole),
      ...MEASURES.map((measure, index) => cell(index, bytes(measure.of(site)))),
    ]);
    const more = element("button", expanded ? "Show fewer" : `Show ${ranked.length}`);
    more.hidden = ranked.length <= SHOWN_AT_FIRST;
    more.addEventListener("click", () => {
      expanded = !expanded;
      draw(chosen);
      holder.querySelectorAll("button")[MEASURES.length].focus();
    });
    const coverage = `${shown.length} of ${count(site_count)}. Click a heading to sort by it. `;
    holder.replaceChildren(table(["Site", "Share of live", ...headings], rows), element("p.note", coverage, more));
  }

  draw(0);
  return [holder];
}
