// The background script against a stand-in for the browser, for the timings and states that a real one cannot be put in.
import assert from "node:assert/strict";
import { beforeEach, mock, test } from "node:test";

let tabs, session, local, listener;
/** Runs once, after a page has answered and before the extension hears it. */
let meanwhile;

const event = { addListener() {} };
const area = (contents) => ({
  get: async () => structuredClone(contents()),
  set: async (items) => Object.assign(contents(), structuredClone(items)),
});
const byId = (id) => tabs.find((tab) => tab.id === id);

globalThis.chrome = {
  runtime: {
    getManifest: () => ({}),
    getURL: () => "extension://",
    onMessage: { addListener: (added) => (listener = added) },
    onInstalled: event,
    onStartup: event,
  },
  alarms: { get: async () => ({}), onAlarm: event },
  permissions: { contains: async () => true },
  storage: { session: area(() => session), local: area(() => local) },
  windows: { getAll: async () => [], onFocusChanged: event },
  tabs: {
    query: async () => structuredClone(tabs),
    discard: async (id) => (byId(id).discarded = true),
    ...Object.fromEntries(["Created", "Activated", "Removed", "Updated", "Replaced"].map((on) => [`on${on}`, event])),
  },
  scripting: {
    async executeScript({ target }) {
      assert.ok(!byId(target.tabId).frozen);
      const result = byId(target.tabId).holds;
      const act = meanwhile;
      meanwhile = undefined;
      await act?.();
      return [{ frameId: 0, result }];
    },
  },
};
mock.method(globalThis, "setTimeout", () => 0); // No page here keeps the extension waiting.
await import("../extension/background.js");

const send = (request) => new Promise((resolve) => listener(request, { url: "extension://popup.html" }, resolve));

async function suspendNow() {
  assert.equal((await send({ type: "suspend-now" })).error, undefined);
  return tabs.filter((tab) => tab.discarded).map((tab) => tab.id);
}

/** The user goes to a tab, types and leaves, all between two looks. */
const visitAndType = (id) => Object.assign(byId(id), { lastAccessed: Date.now(), holds: "unsaved" });
const freezeAll = () => tabs.forEach((tab) => (tab.frozen = true));

beforeEach(() => {
  tabs = [1, 2, 3].map((id) => ({ id, url: `https://site${id}.example/`, lastAccessed: id, holds: "clean" }));
  session = {};
  local = { keepLoaded: 0 };
});

test("a frozen page goes by its last answer, and stays if it gave none", async () => {
  byId(2).holds = "unsaved";
  byId(3).frozen = true;
  await send({ type: "look" });
  freezeAll();
  assert.deepEqual(await suspendNow(), [1]);
});

test("an answer ends at the next visit, even one that was not seen", async () => {
  await send({ type: "look" });
  visitAndType(1);
  freezeAll();
  assert.deepEqual(await suspendNow(), [2, 3]);
});

test("an answer that a visit has overtaken is not believed", async () => {
  await send({ type: "look" });
  meanwhile = () => visitAndType(1);
  assert.deepEqual(await suspendNow(), [2, 3]);
});

test("a site that joins the keep list during a sweep is kept", async () => {
  await send({ type: "look" });
  meanwhile = () => send({ type: "save", settings: { keepList: ["site3.example"] } });
  assert.deepEqual(await suspendNow(), [1, 2]);
});

test("both halves of a split view are active", async () => {
  Object.assign(byId(1), { active: true, splitViewId: 7 });
  byId(2).splitViewId = 7;
  byId(3).splitViewId = -1;
  assert.deepEqual(await suspendNow(), [3]);
});
