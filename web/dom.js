import { share } from "./format.js";

/** @typedef {Node | string} Child */

/**
 * The only way in which the page is built. A string becomes text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector a tag and its classes, as in "p.note"
 * @param {Child[]} children
 */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(/** @type {Tag} */ (tag));
  node.classList.add(...classes);
  node.append(...children);
  return node;
}

/** @param {string} text */
export const note = (text) => element("p.note", text);

/**
 * A cell of a column that a narrow window leaves out.
 * @param {string} text
 */
export const minor = (text) => element("span.minor", text);

/**
 * A row of buttons, one of them pressed. It calls `choose` with the first at once.
 * @param {string[]} labels
 * @param {(index: number) => void} choose
 */
export function choice(labels, choose) {
  const buttons = labels.map((label) => element("button", label));
  /** @param {number} chosen */
  const press = (chosen) => {
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", String(index === chosen)));
    choose(chosen);
  };
  buttons.forEach((button, index) => button.addEventListener("click", () => press(index)));
  press(0);
  const group = element("div.choice", ...buttons);
  group.hidden = labels.length < 2;
  return group;
}

/** @param {number} fraction from 0 to 1 */
export function bar(fraction) {
  const filled = element("span");
  filled.style.width = `${100 * (fraction || 0)}%`;
  return element("span.bar", filled);
}

/**
 * @param {number} part
 * @param {number} whole
 */
export const shareBar = (part, whole) =>
  element("span.share", bar(part / whole), element("span", share(part, whole)));

/**
 * The first column holds names, and the others figures.
 * @param {Child[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const head = element("thead", element("tr", ...headings.map((heading) => element("th", heading))));
  const body = rows.map((row) => element("tr", ...row.map((cell) => element("td", cell))));
  return element("div.table", element("table", head, element("tbody", ...body)));
}

/**
 * A dotted name whose package is faint, and which may wrap after each dot.
 * @param {string} name
 * @param {number} strong how many parts at its end stand out
 */
export function qualified(name, strong = 1) {
  const parts = (name.match(/[^.]*\.|[^.]+/g) ?? []).map((part) => [part, element("wbr")]);
  return element("code", element("span.faint", ...parts.slice(0, -strong).flat()), ...parts.slice(-strong).flat());
}

/** @param {import("./types").Frame} frame */
export const frameName = ({ method, place }) =>
  element("span", qualified(method, 2), " ", element("code.faint", place && `(${place})`));
