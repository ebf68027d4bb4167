// Ties the history and the policy to the browser, which may stop this script whenever it is idle. So each task
// reads the history from storage and writes it back.
import { emptyHistory, observe, replaceId } from "./history.js";
import { choose, reasonToKeep } from "./policy.js";
import { DEFAULTS, hostOf } from "./settings.js";

/** @import { Answer, History, Reply, Request, Settings, Tab, View } from "./types" */

const PATIENCE = 3000;
const ALL_SITES = { origins: chrome.runtime.getManifest().host_permissions };

/** @type {[oldId: number, newId: number][]} Not yet in the history. */
const replacements = [];

/** Gives a function that runs each task after those that it was given before. */
function queue() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  return /** @template T @param {() => Promise<T>} task */ (task) => {
    const result = last.then(task);
    last = result.catch(console.error);
    return result;
  };
}
// Two queues, so that a slow page delays no record of use.
const withHistory = queue();
const withPages = queue();

/**
 * Brings the history up to date. Events only say when to call this, so one that is missed does no lasting harm.
 * @param {Map<number, Reply>} replies by tab number
 * @returns {Promise<{ history: History, tabs: Tab[], frozen: Set<number> }>}
 */
const look = (replies = new Map()) =>
  withHistory(async () => {
    const stored = /** @type {{ history?: History }} */ (await chrome.storage.session.get("history"));
    const focused = (await chrome.windows.getAll()).find((window) => window.focused);
    const open = await chrome.tabs.query({});
    const history = stored.history ?? emptyHistory(Date.now());
    for (const [oldId, newId] of replacements.splice(0)) replaceId(history, oldId, newId);
    const sightings = open.map((tab) => ({
      id: Number(tab.id),
      loaded: !tab.discarded && tab.status !== "unloaded",
      inUse: tab.active && tab.windowId === focused?.id,
      lastAccessed: tab.lastAccessed,
    }));
    observe(history, sightings, Date.now());

    const splitsInFront = new Set(open.filter((tab) => tab.active).map((tab) => tab.splitViewId ?? -1));
    splitsInFront.delete(-1);
    const tabs = history.tabs.map((record, index) => {
      const { title, url, pinned, audible, status, autoDiscardable, splitViewId, lastAccessed } = open[index];
      const active = open[index].active || splitsInFront.has(splitViewId ?? -1);
      const loading = status === "loading";
      const discarded = !sightings[index].loaded;
      // A visit ends an answer, even one that we missed or that came while the page was answering.
      const reply = replies.get(record.number) ?? record;
      const isCurrent = !active && !loading && !discarded && reply.lastAccessed === lastAccessed;
      Object.assign(record, { answer: isCurrent ? reply.answer : null, lastAccessed });
      const flags = {
        active,
        loading,
        discarded,
        pinned,
        audible: !!audible,
        autoDiscardable: autoDiscardable !== false,
      };
      return { ...record, ...flags, title: title ?? "", host: hostOf(url ?? "") };
    });
    await chrome.storage.session.set({ history });
    return { history, tabs, frozen: new Set(open.filter((tab) => tab.frozen).map((tab) => Number(tab.id))) };
  });

/**
 * Asks every frame of a tab whether it holds input.
 * @param {number} tabId
 * @returns {Promise<Answer>}
 */
async function ask(tabId) {
  // Frames from sites that we may not look at would be left out silently.
  if (!(await chrome.permissions.contains(ALL_SITES))) return "unknown";
  const frames = await Promise.race([
    chrome.scripting
      .executeScript({ target: { tabId, allFrames: true }, files: ["watch.js"], injectImmediately: true })
      .catch(() => []),
    /** @type {Promise<[]>} */ (new Promise((resolve) => setTimeout(resolve, PATIENCE, []))),
  ]);
  if (frames.some((frame) => frame?.result === "unsaved")) return "unsaved";
  const sawTop = frames.some((frame) => frame?.frameId === 0);
  return sawTop && frames.every((frame) => frame?.result === "clean") ? "clean" : "unknown";
}

/**
 * Looks, with fresh answers from the wanted tabs. A frozen page cannot answer, nor change, so its last answer stands.
 * @param {(tab: Tab) => boolean} wanted
 */
async function lookAndAsk(wanted) {
  const seen = await look();
  const canAnswer = (/** @type {Tab} */ tab) =>
    tab.host !== null && !tab.active && !tab.loading && !tab.discarded && !seen.frozen.has(tab.id);
  const asked = seen.tabs.filter((tab) => canAnswer(tab) && wanted(tab));
  if (asked.length === 0) return seen;
  /** @type {(tab: Tab) => Promise<[number, Reply]>} */
  const replyOf = async ({ number, id, lastAccessed }) => [number, { answer: await ask(id), lastAccessed }];
  return look(new Map(await Promise.all(asked.map(replyOf))));
}

/** @returns {Promise<Settings>} */
const readSettings = async () => ({ ...DEFAULTS, ...(await chrome.storage.local.get()) });

/**
 * Suspends a tab unless there is by now a reason to keep it, and says whether it did.
 * @param {number} number
 */
async function suspend(number) {
  const { keepList } = await readSettings(); // They may have changed since the sweep began.
  const isIt = (/** @type {Tab} */ tab) => tab.number === number;
  const tab = (await lookAndAsk(isIt)).tabs.find(isIt);
  if (!tab || reasonToKeep(tab, keepList) !== null) return false;
  await chrome.tabs.discard(tab.id).catch(() => {}); // It may have closed, and Firefox may refuse without a word.
  return (await look()).tabs.find(isIt)?.discarded ?? false;
}

/** @param {Settings} settings */
async function suspendColdest(settings) {
  const { tabs, history } = await lookAndAsk((tab) => tab.answer !== "clean");
  let suspended = 0;
  for (const { number } of choose(tabs, settings, history.now)) {
    if (await suspend(number)) ++suspended;
  }
  return suspended;
}

/**
 * @param {Request} request
 * @returns {Promise<View>}
 */
async function serve(request) {
  if (request.type === "save") await chrome.storage.local.set(request.settings);
  const settings = await readSettings();
  let suspended = 0;
  if (request.type === "suspend-now") {
    suspended = await withPages(() => suspendColdest({ ...settings, idleMinutes: 0 }));
  } else if (request.type === "suspend-tab") {
    suspended = Number(await withPages(() => suspend(request.number)));
  }
  const { history, tabs } = await lookAndAsk((tab) => tab.answer === null);
  return { history, tabs, settings, suspended, permitted: await chrome.permissions.contains(ALL_SITES) };
}

let noticeWaits = false;

/** Looks once for a burst of events. It asks a tab as soon as it is left, since the browser may freeze it later. */
async function notice() {
  if (noticeWaits) return;
  noticeWaits = true;
  await withHistory(async () => (noticeWaits = false));
  await lookAndAsk((tab) => tab.answer === null);
}

chrome.runtime.onInstalled.addListener(notice);
chrome.runtime.onStartup.addListener(notice);
chrome.windows.onFocusChanged.addListener(notice);
chrome.tabs.onCreated.addListener(notice);
chrome.tabs.onActivated.addListener(notice);
chrome.tabs.onRemoved.addListener(notice);
chrome.tabs.onUpdated.addListener((_, change) => {
  if ("status" in change || "discarded" in change || "frozen" in change) notice();
});
chrome.tabs.onReplaced.addListener((newId, oldId) => {
  replacements.push([oldId, newId]);
  notice();
});

chrome.runtime.onMessage.addListener((request, sender, respond) => {
  if (!sender.url?.startsWith(chrome.runtime.getURL(""))) return false;
  serve(request).then(respond, (error) => respond({ error: String(error) }));
  return true;
});

chrome.alarms.onAlarm.addListener(async () => {
  const settings = await readSettings();
  await (settings.automatic ? withPages(() => suspendColdest(settings)) : look());
});
// Creating it at every start would put it off each time.
chrome.alarms.get("sweep").then((alarm) => {
  if (!alarm) chrome.alarms.create("sweep", { periodInMinutes: 1 });
});
