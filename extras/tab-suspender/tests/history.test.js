// The history, and its trace as the real program reads it.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, json } from "../../../tests/text/harness.js";
import { allSpans, emptyHistory, MAX_SPANS, observe, replaceId } from "../extension/history.js";
import { toTrace } from "../extension/trace.js";

/** @import { History } from "../extension/types" */

const START = 1.7e12;

/**
 * Each step is a second and the open tabs' ids. A star marks the tab in use, and a z one that is suspended.
 * @param {[second: number, tabs: string][]} steps
 */
function play(steps, history = emptyHistory(START)) {
  for (const [second, tabs] of steps) {
    const sightings = tabs
      .split(" ")
      .map((tab) => ({ id: parseInt(tab), loaded: !tab.includes("z"), inUse: tab.includes("*") }));
    observe(history, sightings, START + 1000 * second);
  }
  return history;
}

/** @param {History} history */
const inSeconds = ({ tabs }) =>
  tabs.map((tab) => [tab.number, (tab.created - START) / 1000, (tab.lastUsed - START) / 1000, tab.timeInUse / 1000]);

/** @param {History} history */
function profile(history) {
  writeFileSync(file("tabs.trace"), toTrace(history));
  assert.equal(json("info", "tabs.trace").zombies, 0);
  return json("profile", "tabs.trace", "--exclude", "C0");
}

test("it records creation, last use and time in use, and no use while the browser is behind", () => {
  const history = play([
    [0, "7*"],
    [10, "7 8*"],
    [15, "7* 8"],
    [18, "7 8"],
    [60, "7 8"],
  ]);
  assert.deepEqual(inSeconds(history), [
    [1, 0, 18, 13],
    [2, 10, 15, 5],
  ]);
});

test("a tab keeps its record under a new id, even one that was seen first", () => {
  for (const last of ["7 8*", "7 9z 8*"]) {
    const history = play([
      [0, "7* 8"],
      [10, last],
    ]);
    replaceId(history, 7, 9);
    replaceId(history, 7, 9);
    assert.deepEqual(inSeconds(play([[20, "9z 8*"]], history)), [
      [1, 0, 10, 10],
      [2, 0, 20, 10],
    ]);
  }
});

test("sleep is not use, and a clock set back makes no negative time", () => {
  assert.deepEqual(
    inSeconds(
      play([
        [0, "1*"],
        [36000, "1*"],
        [36005, "1"],
      ]),
    ),
    [[1, 0, 36005, 125]],
  );
  assert.deepEqual(
    inSeconds(
      play([
        [0, "1*"],
        [50, "1*"],
        [20, "1"],
      ]),
    ),
    [[1, 0, 50, 50]],
  );
});

test("profile finds the lag, use, drag and void worked out on paper", () => {
  const result = profile(
    play([
      [0, "1*"],
      [10, "1* 2 3"],
      [30, "1 2* 3"],
      [50, "1z 2* 3"],
      [70, "1* 2 3"],
      [80, "1* 3"],
      [100, "1* 3"],
    ]),
  );
  const unit = 1024 * 1024 * 1000; // One tab for one second.
  /** @type {Record<string, number[]>} */
  const found = {};
  for (const { name, objects, ...areas } of result.classes) {
    found[name] = [objects, ...["lag", "use", "drag", "void"].map((area) => Math.round(areas[area] / unit))];
  }
  assert.deepEqual(found, { C1: [2, 0, 60, 20, 0], C2: [1, 20, 40, 10, 0], C3: [1, 0, 0, 0, 90] });
  assert.equal(result.allocated_bytes, 100 * 1000 * 1024);
});

test("a long history is cut to its latest part, which is still a whole trace", () => {
  const history = play([[0, "1 2 3 4*"]]);
  const turns = ["1* 2 3 4", "1z 2* 3 4", "1z 2 3* 4"];
  for (let second = 1; second <= MAX_SPANS; ++second) play([[second, turns[second % 3]]], history);
  assert.equal(history.spans.length, MAX_SPANS);
  assert.ok(history.since > START && allSpans(history).every(({ from, to }) => history.since <= from && from <= to));
  const result = profile(history);
  assert.equal(Math.round(result.allocated_bytes / 1024 / 1000), (history.now - history.since) / 1000);
});

test("a month's gap is longer than one object can be", () => {
  const month = 30 * 86400;
  assert.equal(
    profile(
      play([
        [0, "1"],
        [month, "1"],
      ]),
    ).allocated_bytes,
    month * 1000 * 1024,
  );
});
