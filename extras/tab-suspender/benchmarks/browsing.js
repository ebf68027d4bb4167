// Seeded, made-up days of browsing, and the reloads that a policy causes in them.
import { emptyHistory, observe } from "../extension/history.js";
import { choose, MINUTE } from "../extension/policy.js";

/** @import { Tab } from "../extension/types" */
/** @typedef {{ id: number, start: number, open: number[] }} Visit */
/** @typedef {(loaded: Tab[], keep: number, now: number, nextVisit: (id: number) => number) => Tab[]} Policy */

const OPEN_TABS = 50;
const DAY = 8 * 60 * MINUTE;

/**
 * A user goes to a tab with a chance in proportion to `pull`, and stays for `stay` on average. A tab has an `interest`
 * with a mean of 1, which few tabs have much of, and a `rank` by last use, from 1.
 * @typedef {{ pull: (interest: number, rank: number) => number, stay: (interest: number) => number }} User
 * @type {Record<string, User>}
 */
export const USERS = {
  "Returns to favourites, and stays longer in them": { pull: (i, rank) => i / rank, stay: (i) => Math.sqrt(i) },
  "Returns to favourites, and stays as long anywhere": { pull: (i, rank) => i / rank, stay: () => 1 },
  "Returns by recency alone": { pull: (_, rank) => rank ** -1.5, stay: () => 1 },
  "Stays longest where least likely to return": { pull: (i, rank) => 1 / Math.sqrt(i) / rank, stay: (i) => 2 * i },
};

/**
 * One step in ten opens a new tab and closes another, chosen at random.
 * @param {User} user
 * @param {number} seed
 */
export function browse({ pull, stay }, seed) {
  let state = Math.imul(seed, 0x9e3779b9);
  const random = () => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) + 0.5) / 2 ** 32;
  const normal = () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
  let ids = 0;
  const newTab = () => ({ id: ++ids, interest: Math.exp(1.5 * normal() - 1.5 ** 2 / 2) });

  const open = Array.from({ length: OPEN_TABS }, newTab); // The latest first.
  /** @type {Visit[]} */
  const visits = [];
  for (let now = 0; now < DAY; now += 1000 - 0.5 * MINUTE * stay(open[0].interest) * Math.log(random())) {
    if (random() < 0.1) {
      open.splice(Math.floor(random() * open.length), 1);
      open.unshift(newTab());
    } else {
      const pulls = open.slice(1).map(({ interest }, index) => pull(interest, index + 1));
      let point = random() * pulls.reduce((sum, each) => sum + each);
      open.unshift(...open.splice(1 + pulls.findIndex((each) => (point -= each) <= 0), 1));
    }
    visits.push({ id: open[0].id, start: Math.round(now), open: open.map(({ id }) => id) });
  }
  return visits;
}

/** @type {(worth: (tab: Tab, nextVisit: (id: number) => number) => number) => Policy} */
const keepBest = (worth) => (loaded, keep, _, nextVisit) =>
  loaded.sort((a, b) => worth(b, nextVisit) - worth(a, nextVisit)).slice(keep);

/** @type {Record<string, Policy>} */
export const POLICIES = {
  recency: keepBest((tab) => tab.lastUsed),
  ours: (loaded, keepLoaded, now) => choose(loaded, { keepLoaded, idleMinutes: 0, keepList: [] }, now),
  foresight: keepBest((tab, nextVisit) => -nextVisit(tab.id)),
};

/**
 * Counts the visits that find their tab suspended, when the policy leaves `keep` background tabs after each.
 * @param {Visit[]} visits
 * @param {Policy} policy
 * @param {number} keep
 */
export function reloads(visits, policy, keep) {
  const history = emptyHistory(0);
  const suspended = new Set();
  const upcoming = new Map(visits.flatMap(({ open }) => open).map((id) => [id, /** @type {number[]} */ ([])]));
  for (let index = visits.length; index-- > 0;) upcoming.get(visits[index].id)?.push(index);
  const nextVisit = (/** @type {number} */ id) => upcoming.get(id)?.at(-1) ?? visits.length;
  const page = { title: "", host: "example.org", answer: /** @type {const} */ ("clean"), autoDiscardable: true };
  const flags = { active: false, pinned: false, audible: false, loading: false, discarded: false };

  let count = 0;
  visits.forEach(({ id: current, start, open }, index) => {
    upcoming.get(current)?.pop();
    if (suspended.delete(current)) ++count;
    const sightings = open.map((id) => ({ id, loaded: !suspended.has(id), inUse: id === current }));
    observe(history, sightings, start);
    const loaded = history.tabs.filter(({ id }) => id !== current && !suspended.has(id));
    const tabs = loaded.map((record) => Object.assign({}, record, page, flags));
    for (const { id } of policy(tabs, keep, start, nextVisit)) suspended.add(id);
    // The extension's alarm, without which a long stay would look like sleep.
    for (let now = start + MINUTE; now < visits[index + 1]?.start; now += MINUTE) {
      observe(
        history,
        open.map((id) => ({ id, loaded: !suspended.has(id), inUse: id === current })),
        now,
      );
    }
  });
  return count;
}
