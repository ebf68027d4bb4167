// Which tabs to suspend. Pure: it has no clock and no browser.

/** @import { Settings, Tab, Usage } from "./types" */

export const MINUTE = 60_000;
/** Use counts half as much after this long. */
export const HALF_LIFE = 120 * MINUTE;

/**
 * @param {Usage} usage
 * @param {number} now
 */
const heatAt = ({ heat, lastUsed }, now) => heat * 2 ** (-Math.max(0, now - lastUsed) / HALF_LIFE);

/**
 * @param {Usage} usage
 * @param {number} duration of a further use
 * @param {number} end of that use
 * @returns {Usage}
 */
export const afterUse = (usage, duration, end) => ({ heat: heatAt(usage, end) + duration, lastUsed: end });

/**
 * Time in use over time since the last use. The minute added to each lets recency rank the tabs that were never used,
 * and time in use those that were just left.
 * @param {Usage} usage
 * @param {number} now
 */
export const score = (usage, now) => (heatAt(usage, now) + MINUTE) / (Math.max(0, now - usage.lastUsed) + MINUTE);

/**
 * Why a tab must not be suspended, or null if it may be.
 * @param {Tab} tab
 * @param {string[]} keepList
 */
export function reasonToKeep(tab, keepList) {
  const { host } = tab;
  if (tab.discarded) return "suspended";
  if (tab.active) return "active";
  if (tab.pinned) return "pinned";
  if (tab.audible) return "playing sound";
  if (host === null) return "not a web page";
  if (keepList.some((kept) => host === kept || host.endsWith(`.${kept}`))) return "on the keep list";
  if (!tab.autoDiscardable) return "marked to stay";
  if (tab.loading) return "loading";
  if (tab.answer === "unsaved") return "unsaved input";
  if (tab.answer !== "clean") return "cannot be checked";
  return null;
}

/**
 * The tabs to suspend, coldest first.
 * @param {Tab[]} tabs
 * @param {Omit<Settings, "automatic">} settings
 * @param {number} now
 */
export function choose(tabs, { keepLoaded, idleMinutes, keepList }, now) {
  const candidates = tabs.filter((tab) => reasonToKeep(tab, keepList) === null);
  candidates.sort((a, b) => score(a, now) - score(b, now) || a.number - b.number);
  return candidates
    .slice(0, Math.max(0, candidates.length - keepLoaded))
    .filter((tab) => now - tab.lastUsed >= idleMinutes * MINUTE);
}
