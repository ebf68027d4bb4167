import { element, minor, note, qualified, shareBar, table } from "../dom.js";
import { bytes, count } from "../format.js";
import { sum } from "./bands.js";
import { keptBy } from "./findings.js";

const HOLDERS_SHOWN = 10;
/** A row that retains this much of the heap starts open. */
const OPEN_SHARE = 0.15;
/** One that retains less is shown only on request. */
const SMALL_SHARE = 0.01;

/** @param {import("./types").Waste} waste */
export function holderTable({ holders, total }) {
  if (holders.length === 0) return [];
  const rows = holders
    .slice(0, HOLDERS_SHOWN)
    .map((holder) => [
      element(
        "div",
        element("code", holder.name),
        keptBy(holder.chain),
        element("div.detail", `chiefly ${holder.chiefly}`),
      ),
      shareBar(holder.bytes, sum(total)),
      bytes(holder.bytes),
      minor(bytes(holder.peak_bytes)),
    ]);
  return [
    note(
      "The fields and roots that keep whole structures alive after their last use. Where there are several, all must let go.",
    ),
    element("div.holders", table(["Holder", "Share of live", "Keeps", minor("At peak")], rows)),
  ];
}

/** @param {import("./types").Waste} waste */
export function dominatorTree({ tree, peak_bytes }) {
  const open = tree.map((group) => group.bytes >= OPEN_SHARE * peak_bytes);
  const toggles = tree.map(() => element("button"));
  const cells = tree.map((group, index) => {
    const toggle = toggles[index];
    toggle.setAttribute("aria-label", `What ${group.class} retains`);
    toggle.addEventListener("click", () => {
      open[index] = !open[index];
      update();
    });
    const name = element(
      "div.group",
      toggle,
      element("span", element("code", `${group.reference} → `), qualified(group.class)),
    );
    name.style.setProperty("--depth", String(group.depth));
    return [
      name,
      shareBar(group.bytes, peak_bytes),
      bytes(group.bytes),
      minor(bytes(group.wasted)),
      minor(count(group.objects)),
    ];
  });
  const whole = element(
    "div.dominators",
    table(["Dominator tree", "Share", "Retained", minor("Wasted"), minor("Objects")], cells),
  );

  /** @param {import("./types").Group} group */
  const isSmall = (group) => group.bytes < SMALL_SHARE * peak_bytes;
  let showsAll = false;
  const more = element("button", "Show rows under 1%");
  more.hidden = !tree.some(isSmall);
  more.addEventListener("click", () => {
    showsAll = !showsAll;
    update();
  });
  whole.append(element("p.note", more));

  function update() {
    more.setAttribute("aria-pressed", String(showsAll));
    let deepest = 0; // That can be seen, after the row before.
    whole.querySelectorAll("tbody tr").forEach((row, index) => {
      const { depth } = tree[index];
      row.toggleAttribute("hidden", depth > deepest || (!showsAll && isSmall(tree[index])));
      const [toggle, child] = [toggles[index], tree[index + 1]];
      toggle.disabled = !(child?.depth > depth) || (!showsAll && isSmall(child));
      toggle.setAttribute("aria-expanded", String(open[index]));
      if (depth <= deepest) deepest = depth + Number(open[index]);
    });
  }

  update();
  return whole;
}
