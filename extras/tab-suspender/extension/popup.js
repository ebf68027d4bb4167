import { allSpans } from "./history.js";
import { MINUTE, reasonToKeep, score } from "./policy.js";
import { parseKeepList } from "./settings.js";
import { toTrace } from "./trace.js";

/** @import { History, Request, Span, Tab, View } from "./types" */

/** The most that the timelines show. */
const PERIOD = 8 * 60 * MINUTE;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const field = (id) => /** @type {HTMLInputElement} */ (byId(id));
/** @param {string} text */
const say = (text) => byId("status").replaceChildren(text);

/**
 * A string becomes text, never markup.
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

/** @param {number} time */
function duration(time) {
  if (time < MINUTE) return `${Math.floor(time / 1000)} s`;
  const hours = time / (60 * MINUTE);
  if (hours < 1) return `${Math.floor(time / MINUTE)} min`;
  return hours < 48 ? `${hours.toFixed(1)} h` : `${Math.floor(hours / 24)} d`;
}

/** @param {History} history */
const periodOf = ({ since, now }) => Math.max(1, Math.min(PERIOD, now - since));

/**
 * @param {Span[]} spans of one tab
 * @param {History} history
 */
function timeline(spans, history) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 324, height: 1 });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const x = (/** @type {number} */ time) => (canvas.width - 2) * (1 - (history.now - time) / periodOf(history));
  for (const kind of ["loaded", "used"]) {
    context.fillStyle = getComputedStyle(byId(`key-${kind}`)).backgroundColor;
    for (const { from, to } of spans.filter((span) => span.kind === kind)) {
      context.fillRect(x(from), 0, x(to) - x(from) + 2, 1); // A glance must still show.
    }
  }
  return canvas;
}

/**
 * @param {Tab} tab
 * @param {Span[]} spans
 * @param {View} view
 */
function row(tab, spans, { history, settings }) {
  const name = element("td", "title", tab.title || tab.host || "A page of the browser");
  name.title = `${name.textContent}\nOpen since ${new Date(tab.created).toLocaleString()}`;
  const button = element("button", "", "Suspend");
  act(button, async () => {
    const { suspended } = await send({ type: "suspend-tab", number: tab.number });
    say(suspended ? `Suspended tab ${tab.number}.` : `Tab ${tab.number} was kept.`);
  });
  return element(
    "tr",
    tab.discarded ? "suspended" : "",
    element("td", "number", String(tab.number)),
    name,
    element("td", "timeline", timeline(spans, history)),
    element("td", "figure", duration(tab.timeInUse)),
    element("td", "figure", duration(history.now - tab.lastUsed)),
    element("td", "figure", score(tab, history.now).toFixed(3)),
    element("td", "state", reasonToKeep(tab, settings.keepList) ?? button),
  );
}

/** @param {View} view */
function show(view) {
  const { history, tabs } = view;
  const spans = Map.groupBy(allSpans(history), (span) => span.tab);
  const ranked = tabs.toSorted((a, b) => score(b, history.now) - score(a, history.now));
  byId("tabs").replaceChildren(...ranked.map((tab) => row(tab, spans.get(tab.number) ?? [], view)));
  byId("summary").textContent = `Tabs: ${tabs.length} open, ${tabs.filter((tab) => tab.discarded).length} suspended`;
  byId("period").textContent = `The last ${duration(periodOf(history))}`;
  byId("unpermitted").hidden = view.permitted;
}

/** @param {View} view */
function showSettings({ settings }) {
  field("automatic").checked = settings.automatic;
  field("keep-loaded").valueAsNumber = settings.keepLoaded;
  field("idle-minutes").valueAsNumber = settings.idleMinutes;
  field("keep-list").value = settings.keepList.join("\n");
}

/** @param {Request} request */
async function send(request) {
  /** @type {View | { error: string }} */
  const reply = await chrome.runtime.sendMessage(request);
  if ("error" in reply) throw new Error(reply.error);
  show(reply);
  return reply;
}

/**
 * Runs `action` at a click, or when a form is submitted, and shows its failure.
 * @param {HTMLElement} target
 * @param {() => Promise<unknown>} action
 */
function act(target, action) {
  target.addEventListener(target instanceof HTMLFormElement ? "submit" : "click", (event) => {
    event.preventDefault();
    say("");
    action().catch((error) => say(error.message));
  });
}

act(byId("suspend-now"), async () => {
  const { suspended, settings } = await send({ type: "suspend-now" });
  if (suspended > 0) say(`Suspended ${suspended} ${suspended === 1 ? "tab" : "tabs"}.`);
  else say(`Nothing to suspend. The settings leave the best ${settings.keepLoaded} loaded.`);
});

act(byId("export"), async () => {
  const { history } = await send({ type: "look" });
  const href = URL.createObjectURL(new Blob([toTrace(history)], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: "tabs.trace" }).click();
  say("To see the drag, run: heapwright profile tabs.trace --exclude C0");
});

act(byId("permit"), async () => {
  await chrome.permissions.request({ origins: chrome.runtime.getManifest().host_permissions });
  await send({ type: "look" });
});

act(byId("settings"), async () => {
  const settings = {
    automatic: field("automatic").checked,
    keepLoaded: field("keep-loaded").valueAsNumber,
    idleMinutes: field("idle-minutes").valueAsNumber,
    keepList: parseKeepList(field("keep-list").value),
  };
  showSettings(await send({ type: "save", settings }));
  say("Saved.");
});

send({ type: "look" }).then(showSettings, (error) => say(error.message));
