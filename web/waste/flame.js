import { choice, element, note } from "../dom.js";
import { bytes, share } from "../format.js";

/** @typedef {{ name: string, kind: number, amounts: number[], parent?: Frame, children: Frame[] }} Frame */

const MEASURES = ["Drag and void", "Drag", "Void", "Lag"];
const KINDS = ["library", "application", "allocated"];
const ROW_HEIGHT = 19;
const LEAST_WIDTH = 0.002;

/** @param {import("./types").Waste["flame"]} flame */
function treeOf({ names, nodes }) {
  /** @type {Frame[]} */
  const path = [];
  for (const [depth, name, kind, lag, drag, unused] of nodes) {
    const parent = path[depth - 1];
    path[depth] = { name: names[name], kind, amounts: [drag + unused, drag, unused, lag], parent, children: [] };
    parent?.children.push(path[depth]);
  }
  return path.at(0);
}

/** @param {Frame} frame */
function label({ name, kind }) {
  const parts = name.split(".");
  return parts.slice(KINDS[kind] === "allocated" ? -1 : -2).join(".");
}

/** @param {import("./types").Waste} waste */
export function flameGraph({ flame }) {
  const root = treeOf(flame);
  if (!root) return [note("Nothing is wasted.")];
  const graph = element("div.flame");
  const status = element("p.note.flame-status");
  let measure = 0;

  /** @param {Frame} frame */
  const describe = ({ name, amounts }) =>
    `${bytes(amounts[measure])}, ${share(amounts[measure], root.amounts[measure])}: ${name}`;

  /** @param {Frame} focus which takes the whole width, under its callers */
  function draw(focus) {
    graph.replaceChildren();
    /**
     * @param {Frame} frame
     * @param {number} row
     * @param {number} left
     * @param {number} width
     */
    const place = (frame, row, left, width) => {
      const box = element(`button.${KINDS[frame.kind]}`, label(frame));
      Object.assign(box.style, { top: `${row * ROW_HEIGHT}px`, left: `${100 * left}%`, width: `${100 * width}%` });
      box.title = describe(frame);
      box.tabIndex = width > 0.05 ? 0 : -1;
      box.addEventListener("click", () => draw(frame).focus({ preventScroll: true }));
      for (const type of ["pointerenter", "focus"]) box.addEventListener(type, () => (status.textContent = box.title));
      return graph.appendChild(box);
    };
    /** @type {(frame: Frame, row: number, left: number) => number} Gives the last row that it fills. */
    const placeChildren = (frame, row, left) => {
      let last = row;
      for (const child of frame.children) {
        const width = child.amounts[measure] / focus.amounts[measure];
        if (width >= LEAST_WIDTH) {
          place(child, row + 1, left, width);
          last = Math.max(last, placeChildren(child, row + 1, left));
        }
        left += width;
      }
      return last;
    };
    const path = [focus];
    while (path[0].parent) path.unshift(path[0].parent);
    const boxes = path.map((frame, row) => place(frame, row, 0, 1));
    graph.style.height = `${(placeChildren(focus, path.length - 1, 0) + 1) * ROW_HEIGHT}px`;
    status.textContent = describe(focus);
    return boxes[boxes.length - 1];
  }

  const buttons = choice(MEASURES, (index) => {
    measure = index;
    draw(root);
  });
  return [buttons, status, element("div.flame-window", graph)];
}
