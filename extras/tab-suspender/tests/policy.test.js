import assert from "node:assert/strict";
import { test } from "node:test";
import { browse, POLICIES, reloads, USERS } from "../benchmarks/browsing.js";
import { afterUse, choose, HALF_LIFE, MINUTE, reasonToKeep, score } from "../extension/policy.js";
import { hostOf, parseKeepList } from "../extension/settings.js";

/** @import { Tab } from "../extension/types" */

const NOW = 1000 * MINUTE;

/** @type {(number: number, idleMinutes: number, more?: Partial<Tab>) => Tab} */
const tab = (number, idleMinutes, more) => ({
  ...{ id: number, number, created: 0, lastUsed: NOW - idleMinutes * MINUTE, heat: 0, timeInUse: 0 },
  ...{ loadedSince: 0, usedSince: null, answer: "clean", title: "", host: "example.org", autoDiscardable: true },
  ...{ active: false, pinned: false, audible: false, loading: false, discarded: false },
  ...more,
});

/** @type {(tabs: Tab[], keepLoaded: number, idleMinutes?: number) => number[]} */
const chosen = (tabs, keepLoaded, idleMinutes = 0) =>
  choose(tabs, { keepLoaded, idleMinutes, keepList: ["kept.org"] }, NOW).map(({ number }) => number);

test("the score is time in use over time idle, and old use fades", () => {
  assert.equal(score({ heat: 9 * MINUTE, lastUsed: NOW }, NOW), 10);
  assert.equal(score({ heat: 0, lastUsed: NOW - 3 * MINUTE }, NOW), 1 / 4);
  assert.equal(score({ heat: 20 * MINUTE, lastUsed: NOW - 120 * MINUTE }, NOW), 11 / 121);
  assert.deepEqual(afterUse({ heat: 800, lastUsed: 0 }, 50, 2 * HALF_LIFE), { heat: 250, lastUsed: 2 * HALF_LIFE });
});

test("of tabs used as long the oldest go first, and a tab much used outlasts a later glance", () => {
  assert.deepEqual(chosen([tab(1, 10), tab(2, 30), tab(3, 20)], 1), [2, 3]);
  assert.deepEqual(chosen([tab(1, 30, { heat: 20 * MINUTE }), tab(2, 10)], 1), [2]);
  assert.deepEqual(chosen([tab(1, 600, { heat: 20 * MINUTE }), tab(2, 10)], 1), [1]);
});

test("nothing goes while there is room, or before its wait is over", () => {
  const tabs = [tab(1, 14), tab(2, 15), tab(3, 16, { heat: 60 * MINUTE })];
  assert.deepEqual(chosen(tabs, 3), []);
  assert.deepEqual(chosen(tabs, 4), []);
  assert.deepEqual(chosen(tabs, 1, 15), [2]);
  assert.deepEqual(
    tabs.map(({ number }) => number),
    [1, 2, 3],
  );
});

test("a tab with a reason to stay is never chosen, and takes no other's place", () => {
  /** @type {Partial<Tab>[]} */
  const guards = [
    ...[{ active: true }, { pinned: true }, { audible: true }, { loading: true }, { discarded: true }],
    ...[{ autoDiscardable: false }, { host: null }, { host: "kept.org" }, { host: "mail.kept.org" }],
    { answer: "unsaved" },
    { answer: "unknown" },
    { answer: null },
  ];
  for (const guard of guards) {
    assert.deepEqual(chosen([tab(1, 900, guard), tab(2, 5)], 0), [2], JSON.stringify(guard));
    assert.deepEqual(chosen([tab(1, 0, guard), tab(2, 5)], 1), [], JSON.stringify(guard));
  }
  for (const host of ["unkept.org", "kept.org.uk"]) assert.equal(reasonToKeep(tab(1, 0, { host }), ["kept.org"]), null);
});

test("the keep list is read as people write it, or refused", () => {
  const text = "\uFEFFExample.ORG\r\n\n https://mail.a.com:8443/x?y\t*.b.net, .c.io.; bücher.de [::1]:80 example.org";
  assert.deepEqual(parseKeepList(text), ["example.org", "mail.a.com", "b.net", "c.io", "xn--bcher-kva.de", "[::1]"]);
  assert.deepEqual(parseKeepList(" \n"), []);
  for (const bad of ["*", "a*.org", "#", "file:///x", "http://", "a..b"])
    assert.throws(() => parseKeepList(bad), /not a site/);
  assert.equal(hostOf("https://Example.org./"), "example.org");
  assert.equal(hostOf("chrome://settings"), null);
});

test("the simulation counts the reloads that a plain LRU stack gives, and none beats foresight", () => {
  const visits = browse(Object.values(USERS)[0], 1000);
  let stack = visits[0].open.slice(0, 1);
  let misses = 0;
  const visited = new Set(stack);
  // Tabs that the day starts with tie, so only those that it visits are followed.
  const followed = visits.map(
    (visit) => (visited.add(visit.id), { ...visit, open: visit.open.filter((id) => visited.has(id)) }),
  );
  followed.forEach(({ id, open }, index) => {
    if (followed[index - 1]?.open.includes(id) && !stack.includes(id)) ++misses;
    stack = [id, ...stack.filter((other) => other !== id && open.includes(other))].slice(0, 1 + 5);
  });
  assert.ok(misses > 20);
  assert.equal(reloads(followed, POLICIES.recency, 5), misses);
  assert.ok(reloads(followed, POLICIES.foresight, 5) < Math.min(misses, reloads(followed, POLICIES.ours, 5)));
});
