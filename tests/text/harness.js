// Runs the program that HEAPWRIGHT names, in a scratch folder.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";

const program = resolve(String(process.env.HEAPWRIGHT));
export const folder = mkdtempSync(resolve(tmpdir(), "heapwright text "));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** @param {string} name */
export const file = (name) => resolve(folder, name);

/** @param {string[]} args */
export const run = (...args) => spawnSync(program, args, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });

/** @param {string[]} args */
export function succeed(...args) {
  const { status, stderr } = run(...args);
  assert.equal(status, 0, stderr);
}

/** @param {string[]} args Gives the message. */
export function refusal(...args) {
  const { status, stderr } = run(...args);
  assert.equal(status, 2, stderr);
  return stderr;
}

/** @param {string[]} args */
export function json(...args) {
  const { stdout, stderr } = run(...args, "--json");
  assert.notEqual(stdout, "", stderr);
  return JSON.parse(stdout);
}
