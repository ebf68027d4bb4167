import * as advice from "./advice/index.js";
import * as bench from "./bench/index.js";
import * as curves from "./curves/index.js";
import * as dist from "./dist/index.js";
import { element } from "./dom.js";
import * as gclog from "./gclog/index.js";
import * as liveness from "./liveness/index.js";
import * as model from "./model/index.js";
import * as requests from "./requests/index.js";
import { classes } from "./sections/classes.js";
import { collectors } from "./sections/collectors.js";
import { heapNeeded } from "./sections/heap_needed.js";
import { lifetimes } from "./sections/lifetimes.js";
import { lines } from "./sections/lines.js";
import { liveSize } from "./sections/live_size.js";
import { overview } from "./sections/overview.js";
import { sites } from "./sections/sites.js";
import { threads } from "./sections/threads.js";
import { trace } from "./sections/trace.js";
import * as waste from "./waste/index.js";

/** @type {import("./types").Report} */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @param {import("./types").Section[]} list */
const ofTrace = (...list) => ("total" in report ? list : []);

const sections = [
  ...ofTrace(overview),
  ...advice.sections,
  ...gclog.sections,
  ...model.sectionsOf(report),
  ...bench.sections,
  ...ofTrace(liveSize, lifetimes, classes, lines, sites, threads),
  ...waste.sections,
  ...liveness.sections,
  ...requests.sections,
  ...ofTrace(heapNeeded),
  ...curves.sections,
  ...dist.sections,
  ...ofTrace(collectors, trace),
];

const nav = element("nav");
const main = element("main");
for (const { id, title, render } of sections) {
  const content = render(report);
  if (!content) continue;
  const link = element("a", title);
  link.href = `#${id}`;
  nav.append(link);
  const section = element("section", element("h2", title), ...content);
  section.id = id;
  main.append(section);
}

/** @type {Record<string, string>} For a page of one chapter, by its key. */
const HEADINGS = {
  gclog: "GC log",
  model: "Analytical model",
  bench: "Collectors compared",
  bench_changes: "Two studies compared",
};
const heading = (!("total" in /** @type {object} */ (report)) && HEADINGS[Object.keys(report.chapters)[0]]) || "Heap report";
document.title = `${heading}: ${report.trace}`;
document.body.append(
  element("header", element("h1", heading), element("p.subject", report.command || report.trace)),
  nav,
  main,
  element("footer", `Made by heapwright ${report.version} from ${report.trace}. Sizes are in powers of 1024.`),
);
