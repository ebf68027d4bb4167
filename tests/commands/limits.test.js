// The limits that docs/compatibility.md states. Each format's own are tested with it.
import assert from "node:assert/strict";
import { cpSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { ROOT } from "../manual/pages.js";
import { file, folder, json, refusal } from "../text/harness.js";

cpSync(join(ROOT, "tests/stored"), folder, { recursive: true });

const refused = (line) => refusal(...line.split(" "));

/** Members of a gzip file follow each other. */
const megabytes = (count, filling) => Buffer.concat(Array(count).fill(gzipSync(Buffer.alloc(1 << 20, filling))));

test("a huge file is refused by name", () => {
  for (const name of ["huge.json", "huge.toml", "huge.jsonl"]) {
    writeFileSync(file(name), "");
    truncateSync(file(name), 2 ** 30);
  }
  assert.match(refused("model --costs huge.json"), /huge\.json: a file of costs is at most 64/);
  assert.match(refused("predict version-1.hwt --compare huge.json"), /huge\.json: a file of flags is at most 16/);
  assert.match(refused("gclog serial.log --prediction huge.json"), /huge\.json: a prediction is at most 256/);
  assert.match(refused("bench huge.toml"), /huge\.toml: a study file is at most 1/);
  assert.match(refused("bench huge.jsonl"), /huge\.jsonl:1: these are not the results/);
});

test("a study file's keys cannot nest deeply enough to fill the stack", () => {
  writeFileSync(file("deep.toml"), `${"a.".repeat(12_000)}a = 1`);
  assert.match(refused("bench deep.toml"), /deep\.toml:1: a: the keys here are/);
  writeFileSync(file("deep.toml"), `${"a.".repeat(200_000)}a = 1`);
  assert.match(refused("bench deep.toml"), /deep\.toml: a study file has at most 12,000 dots/);
});

test("a decompression bomb is refused", () => {
  for (const [command, name, filling] of [
    ["info", "bomb.trace.gz", "%\n"],
    ["gclog", "bomb.log.gz", "a"],
    ["gclog", "bomb.log.gz", "\n"],
    ["gclog", "bomb.log.gz", 0],
  ]) {
    writeFileSync(file(name), megabytes(400, filling));
    assert.match(refused(`${command} ${name}`), /bomb\.\w+\.gz: from byte \d+, it expands over 300 times/);
  }
});

test("what only compresses well is read", () => {
  writeFileSync(file("same.trace.gz"), Buffer.concat([gzipSync("a T1 O1 S16 N0\n+ T1 O1\n"), megabytes(8, "r T1 O1 F8 S4  \n")]));
  assert.equal(json("info", "same.trace.gz").events, 2 + 8 * 2 ** 16);
  writeFileSync(file("rotated.log.gz"), Buffer.concat([megabytes(8, 0), gzipSync(readFileSync(file("serial.log")))]));
  const pauses = (name) => json("gclog", name).pause_total_ms;
  assert.ok(pauses("serial.log"));
  assert.deepEqual(pauses("rotated.log.gz"), pauses("serial.log"));
});
