// When each tab was created, loaded and in use. It holds no address and no title.
import { afterUse, MINUTE } from "./policy.js";

/** @import { History, Sighting, Span, TabRecord } from "./types" */

export const MAX_SPANS = 5000;
/** An alarm has us look every minute, so the computer was asleep during most of a longer gap. */
const MAX_GAP = 2 * MINUTE;

/**
 * @param {number} now
 * @returns {History}
 */
export const emptyHistory = (now) => ({ since: now, now, tabsSeen: 0, tabs: [], spans: [] });

/**
 * Follows a tab to its new id.
 * @param {History} history
 * @param {number} oldId
 * @param {number} newId
 */
export function replaceId(history, oldId, newId) {
  const record = history.tabs.find(({ id }) => id === oldId);
  if (!record) return;
  history.tabs = history.tabs.filter((other) => other === record || other.id !== newId);
  record.id = newId;
}

/**
 * Brings the history up to date with the tabs that are open now.
 * @param {History} history
 * @param {Sighting[]} sightings
 * @param {number} clock
 */
export function observe(history, sightings, clock) {
  const now = Math.max(clock, history.now); // The user may set the clock back.
  const awakeUntil = Math.min(now, history.now + MAX_GAP);
  const seen = new Map(sightings.map((sighting) => [sighting.id, sighting]));
  const known = new Map(history.tabs.map((record) => [record.id, record]));

  for (const record of history.tabs) {
    const sighting = seen.get(record.id);
    if (record.usedSince !== null) {
      const duration = awakeUntil - history.now;
      Object.assign(record, afterUse(record, duration, awakeUntil));
      record.timeInUse += duration;
      if (!sighting?.inUse || !sighting.loaded || awakeUntil < now) {
        history.spans.push({ tab: record.number, kind: "used", from: record.usedSince, to: awakeUntil });
        record.usedSince = null;
      }
    }
    if (record.loadedSince !== null && !sighting?.loaded) {
      history.spans.push({ tab: record.number, kind: "loaded", from: record.loadedSince, to: now });
      record.loadedSince = null;
    }
  }

  history.tabs = sightings.map((sighting) => {
    const record = known.get(sighting.id) ?? newRecord(sighting, ++history.tabsSeen, now);
    if (sighting.loaded) record.loadedSince ??= now;
    if (sighting.loaded && sighting.inUse) {
      record.usedSince ??= now;
      Object.assign(record, afterUse(record, 0, now));
    }
    return record;
  });
  history.now = now;

  for (const { to } of history.spans.splice(0, Math.max(0, history.spans.length - MAX_SPANS))) {
    history.since = Math.max(history.since, to);
  }
}

/**
 * @param {Sighting} sighting
 * @param {number} number
 * @param {number} now
 * @returns {TabRecord}
 */
function newRecord({ id, lastAccessed }, number, now) {
  const lastUsed = Math.min(now, Math.round(lastAccessed || now)); // For the tabs that were open before we started.
  return {
    id,
    number,
    created: now,
    lastUsed,
    timeInUse: 0,
    heat: 0,
    loadedSince: null,
    usedSince: null,
    answer: null,
  };
}

/**
 * Every span from `since` on. Those that are still going end at `now`.
 * @param {History} history
 * @returns {Span[]}
 */
export function allSpans({ since, now, tabs, spans }) {
  const all = [...spans];
  for (const { number: tab, loadedSince, usedSince } of tabs) {
    if (usedSince !== null) all.push({ tab, kind: "used", from: usedSince, to: now });
    if (loadedSince !== null) all.push({ tab, kind: "loaded", from: loadedSince, to: now });
  }
  return all.filter(({ to }) => to >= since).map((span) => ({ ...span, from: Math.max(span.from, since) }));
}
