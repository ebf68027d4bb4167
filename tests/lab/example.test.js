import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, succeed } from "../text/harness.js";

succeed("generate", "-o", "made.hwt", "--events", "200000", "--live-size", "16k");

/** @param {string} program */
const replay = (program) => spawnSync(program, [file("made.hwt"), "8x"], { encoding: "utf8" });

/** @param {string[]} args */
const cmake = (...args) => execFileSync(String(process.env.CMAKE), args, { stdio: "pipe" });

/** @param {string} path */
const source = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

test("the example collector passes verification", () => {
  const { status, stdout, stderr } = replay(String(process.env.STICKY));
  assert.equal(status, 0, stderr);
  assert.match(stdout, /finished, and verified/);
  assert.match(stdout, /[1-9]\d* minor, [1-9]\d* full/);
});

test("the guide quotes the example as it is", () => {
  const quotes = [...source("docs/write-a-collector.md").matchAll(/```cpp\n(.*?)```/gs)];
  assert.notEqual(quotes.length, 0);
  for (const [, quote] of quotes) assert.ok(source("examples/collector/sticky.cpp").includes(quote), quote);
});

test("it builds against an installation that has moved, and is caught without its barrier", () => {
  cmake("--install", String(process.env.BUILD), "--prefix", file("first"));
  renameSync(file("first"), file("installed"));
  renameSync(file("installed/share/heapwright/examples/collector"), file("mine"));
  cmake("-G", "Ninja", "-S", file("mine"), "-B", file("out"), `-DCMAKE_PREFIX_PATH=${file("installed")}`);
  cmake("--build", file("out"));
  assert.equal(replay(file("out/sticky")).stdout, replay(String(process.env.STICKY)).stdout);

  const code = readFileSync(file("mine/sticky.cpp"), "utf8");
  writeFileSync(file("mine/sticky.cpp"), code.replace(".stores = true", ".stores = false"));
  cmake("--build", file("out"));
  const broken = replay(file("out/sticky"));
  assert.equal(broken.status, 1);
  assert.match(broken.stderr, /the collector freed object \d+ .*, which is reachable/);
});
