// The census. It counts objects and marks each with its type, or else only measures bytes. It is written beside
// the other files.
import { writeFileSync } from "node:fs";
import { Session } from "node:inspector";
import { GCProfiler, getHeapStatistics } from "node:v8";
import { GOLDEN, mix } from "./integers.js";

/** @typedef {{tag: number, madeByLength: Map<number, number>, kept: number}} Type */

const COUNTING = process.env.MOP_CENSUS === "objects";
const TYPE = Symbol("type");
/** @type {Map<number, Type>} */
const types = new Map();
/** @type {string[]} */
const lines = [];

/** An array of primitives starts with its length. */
const lengthOf = (/** @type {any[]} */ array) => (typeof array[0] === "number" ? Math.floor(array[0]) : array.length);

/** The canonical hash of a heap graph. */
class Shape {
  /** @type {Map<any, number>} */
  numbers = new Map();
  low = 0;
  high = 0;

  /** @param {number} word */
  add(word) {
    this.low = mix((this.low + word + GOLDEN) | 0);
    this.high = mix((this.high + this.low) | 0);
  }

  /** @param {unknown} object */
  meet(object) {
    if (object !== null && !this.numbers.has(object)) this.numbers.set(object, this.numbers.size + 1);
    this.add(this.numbers.get(object) ?? 0);
  }

  walk() {
    // A Map's iterator also gives what is added on the way.
    for (const object of this.numbers.keys()) {
      this.add(object[TYPE].tag);
      if (Array.isArray(object)) this.add(lengthOf(object));
      for (const value of Object.values(object)) if (typeof value === "object") this.meet(value);
    }
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }
}

let shape = new Shape();

/** @param {{run(): void, clear(): void}} workload */
export function drive(workload) {
  workload.run();
  if (COUNTING) return;
  // The first run compiled code, which is on the heap too. What was allocated is the growth and what was freed.
  const profiler = new GCProfiler();
  profiler.start();
  const before = getHeapStatistics().used_heap_size;
  workload.run();
  let bytes = getHeapStatistics().used_heap_size - before;
  for (const { beforeGC, afterGC } of profiler.stop().statistics) {
    bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
  }
  lines.push(`bytes ${Math.max(bytes, 0)}`);
}

export const eventBegin = () => 0;
export const eventEnd = () => {};
export const overhead = () => {};

/** @type {(number: number, tag: number, object: any) => any} */
export function count(number, tag, object) {
  if (!COUNTING) return object;
  let type = types.get(number);
  if (!type) types.set(number, (type = { tag, madeByLength: new Map(), kept: 0 }));
  const length = Array.isArray(object) ? lengthOf(object) : 0;
  type.madeByLength.set(length, (type.madeByLength.get(length) ?? 0) + 1);
  object[TYPE] = type;
  return object;
}

export const shapeBegin = () => {};

/** @param {unknown} object */
export function shapeRoot(object) {
  if (COUNTING) shape.meet(object);
}

/** @param {number} line */
export function shapeEnd(line) {
  if (!COUNTING) return;
  const hash = shape.walk();
  lines.push(`shape ${line} ${shape.numbers.size} ${hash}`);
  shape = new Shape();
}

/**
 * Every object that is left after a full collection. A WeakRef cannot tell, as it keeps its target alive until the
 * event loop turns.
 * @returns {any[]}
 */
function survivors() {
  const session = new Session();
  session.connect();
  /** @type {(method: string, parameters: object) => any} */
  const ask = (method, parameters) => {
    let answer;
    session.post(method, parameters, (error, result) => (answer = error ?? result)); // It answers at once.
    return answer;
  };
  const prototypeObjectId = ask("Runtime.evaluate", { expression: "Object.prototype" }).result.objectId;
  const { objectId } = ask("Runtime.queryObjects", { prototypeObjectId }).objects;
  ask("Runtime.callFunctionOn", { objectId, functionDeclaration: "function () { globalThis.survivors = this; }" });
  session.disconnect();
  return Reflect.get(globalThis, "survivors");
}

export function report() {
  if (COUNTING) {
    for (const object of survivors()) if (Object.hasOwn(object, TYPE)) ++object[TYPE].kept;
    for (const [number, { madeByLength, kept }] of types) {
      for (const [length, made] of madeByLength) lines.push(`made ${number} ${length} ${made}`);
      lines.push(`kept ${number} ${kept}`);
    }
  }
  writeFileSync(String(process.env.MOP_CENSUS_FILE), lines.join("\n"));
}
