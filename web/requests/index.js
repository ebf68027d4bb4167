import { element, minor, note, qualified, table } from "../dom.js";
import { bytes, count } from "../format.js";

/**
 * What src/report/requests.cpp puts in the page.
 * @typedef {{ facts: [string, string][], advice: string, holders: Holder[], sites: number, escapes: Escape[] }} Requests
 * @typedef {{ name: string, kept_by: string, objects: number, bytes: number }} Holder
 */
/**
 * @typedef {object} Escape
 * @property {string} name
 * @property {string} place
 * @property {string} caller
 * @property {{ text: string, path: string }[]} exits
 * @property {string} kept_by
 * @property {number} requests
 * @property {number} bytes
 * @property {number} live_bytes
 */

/** @param {Escape} escape */
const story = ({ name, place, caller, exits, kept_by }) =>
  element(
    "div",
    qualified(name),
    element("div.detail", `made by ${place}${caller && `, called from ${caller}`}`),
    ...exits.map(({ text, path }) => element("div.exit", text, element("span.faint", path && `, under ${path}`))),
    element("div.detail", kept_by && `kept by ${kept_by}`),
  );

/** @param {Holder[]} holders */
const holdersOf = (holders) => [
  element("h3", "What keeps escaped objects to the end"),
  note("These are leaks, or caches. The first requests also load classes: --skip leaves them out."),
  table(
    ["Holder", minor("Objects"), "Size"],
    holders.map((it) => [
      element("div", element("code", it.name), element("div.detail", it.kept_by)),
      minor(count(it.objects)),
      bytes(it.bytes),
    ]),
  ),
];

/** @param {Requests} requests */
const escapesOf = ({ sites, escapes }) => [
  element("h3", "What outlives its request"),
  table(
    ["Site, and how it got out", minor("Requests"), minor("Escaped"), "Live at end"],
    escapes.map((it) => [story(it), minor(count(it.requests)), minor(bytes(it.bytes)), bytes(it.live_bytes)]),
  ),
  ...(sites > escapes.length ? [note(`“heapwright events --all” lists ${count(sites - escapes.length)} more.`)] : []),
];

/** @type {import("../types").Section[]} */
export const sections = [
  {
    id: "requests",
    title: "Requests",
    render: ({ chapters }) => {
      const requests = /** @type {Requests | undefined} */ (chapters.requests);
      if (!requests) return null;
      return [
        element("dl", ...requests.facts.flatMap(([label, value]) => [element("dt", label), element("dd", value)])),
        element("p", requests.advice),
        ...(requests.holders.length > 0 ? holdersOf(requests.holders) : []),
        ...(requests.sites > 0 ? escapesOf(requests) : []),
      ];
    },
  },
];
