// What emitted code calls.
import { readFileSync } from "node:fs";
import { drive } from "./driver.js";
import { wrap } from "./integers.js";
import { closeLatches, runAll } from "./threads.js";

export { add, advance, before, divide, multiply, rand, remainder, subtract } from "./integers.js";
export { signal, spawn, waitsFor, waitsForChildren } from "./threads.js";

/** @typedef {import("./integers.js").Integer} Integer */

/** Each argument of the process is NAME=VALUE, for a param. */
const settings = new Map(process.argv.slice(2).map((word) => [word.split("=")[0], word.slice(word.indexOf("=") + 1)]));

/** @type {(name: string, usual: Integer) => Integer} */
export function parameter(name, usual) {
  const value = settings.get(name);
  settings.delete(name);
  return value === undefined ? usual : wrap(BigInt(value));
}

/** @type {(main: () => Generator, clearStatics: () => void) => unknown} */
export function start(main, clearStatics) {
  for (const name of settings.keys()) {
    console.error(`the program has no param called ${name}`);
    process.exit(2);
  }
  const workload = {
    /** Drops all that a run left: statics and latches. */
    clear() {
      clearStatics();
      closeLatches();
    },
    /** Runs the program from the start, until all its threads have ended. */
    run() {
      workload.clear();
      runAll(main);
    },
  };
  return drive(workload);
}

/**
 * What the optimiser must assume that anyone can read or write. Each has changed once, so it is no constant.
 * @type {{escaped: unknown, nobody: unknown}}
 */
const opaque = { escaped: null, nobody: null };
opaque.escaped = opaque.nobody = {};

/** @type {<T>(object: T) => T} */
export function onHeap(object) {
  opaque.escaped = object;
  opaque.escaped = null;
  return object;
}

/**
 * The object is a root up to here.
 * @param {unknown} object
 */
export function keep(object) {
  if (object === opaque.nobody) throw new Error("unreachable");
}

/**
 * A local's old value is a root until its new one is ready.
 * @type {<T>(old: unknown, fresh: T) => T}
 */
export function replace(old, fresh) {
  keep(old);
  return fresh;
}

/** @param {unknown} object */
export function use(object) {
  if (typeof object !== "object" || object === null) throw new TypeError("null dereference");
}

/** A WeakRef would keep its target alive until the event loop turns, so a weak field holds nothing. */
export const weak = () => 0;

/** @param {Integer} length */
export const newArray = (length) => new Array(Number(length)).fill(null);

/**
 * A typed array's bytes would be outside the heap and its limit. So this is an array of doubles, which the
 * collector copies but does not scan. The first is its length, and a half to make it a double.
 * @type {(length: Integer, size: number) => number[]}
 */
export function newPrimitives(length, size) {
  if (length < 0) throw new RangeError("an array's length is out of range");
  const words = new Array(1 + Math.ceil((Number(length) * size) / 8));
  words[0] = Number(length) + 0.5;
  return words;
}
// V8 must see this site make doubles before it stops making each array twice.
for (let turn = 0; turn < 200; ++turn) newPrimitives(1, 1);

/** @type {(index: Integer, length: number) => number} */
function checked(index, length) {
  if (!(index >= 0 && index < length)) throw new RangeError(`index ${index} is out of range`);
  return /** @type {number} */ (index);
}

/** @type {(array: unknown[], index: Integer) => unknown} */
export const at = (array, index) => array[checked(index, array.length)];

/** @type {(array: unknown[], index: Integer, value: unknown) => void} */
export function put(array, index, value) {
  array[checked(index, array.length)] = value;
}

/**
 * `size` is that of a primitive element, which holds no value; or 0.
 * @type {(from: any[], fromIndex: number, to: any[], toIndex: number, count: number, size: number) => void}
 */
export function copy(from, fromIndex, to, toIndex, count, size) {
  checked(count, Infinity);
  checked(fromIndex, (size > 0 ? Math.floor(from[0]) : from.length) - count + 1);
  checked(toIndex, (size > 0 ? Math.floor(to[0]) : to.length) - count + 1);
  if (size > 0) return;
  if (toIndex <= fromIndex) {
    for (let step = 0; step < count; ++step) to[toIndex + step] = from[fromIndex + step];
  } else {
    for (let step = count - 1; step >= 0; --step) to[toIndex + step] = from[fromIndex + step];
  }
}

/** Holds the reference locals of a split method. */
export const frame = newArray;

/** @param {number} slots */
export const integers = (slots) => new Array(slots).fill(0);

/**
 * Gives the result, and empties the frame: if it was promoted, it would keep young objects alive.
 * @param {unknown[]} slots
 */
export function leave(slots) {
  const result = slots[0];
  slots.fill(null);
  return result;
}

/**
 * Steps of xorshift, which never reaches 0, though no compiler knows it.
 * @param {Integer} steps
 */
export function work(steps) {
  let bits = 1;
  for (let step = 0; step < steps; ++step) {
    bits ^= bits << 13;
    bits ^= bits >>> 17;
    bits ^= bits << 5;
  }
  if (bits === 0) throw new Error("unreachable");
}

/** @type {(table: Integer[], index: Integer) => Integer} */
export const entry = (table, index) => table[checked(index, table.length)];

/** @type {Buffer | undefined} */
let tables;

/**
 * An entry of a table in tables.bin.
 * @type {(offset: number, length: number, index: Integer) => Integer}
 */
export function stored(offset, length, index) {
  tables ??= readFileSync(new URL("tables.bin", import.meta.url));
  const place = 8 * (offset + checked(index, length));
  const low = tables.readInt32LE(place);
  return tables.readInt32LE(place + 4) === low >> 31 ? low : wrap(tables.readBigInt64LE(place));
}
