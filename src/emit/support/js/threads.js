// Node's threads share no objects, so a MOP thread is a coroutine. Each runs until it must wait or has ended.

/** @typedef {import("./integers.js").Integer} Integer */
/** @typedef {(self: Thread) => Generator} Call */

/** @type {Thread | undefined} */
let current;
/** @type {Thread[]} */
let ready = [];
let alive = 0;
/** @type {Set<Integer>} */
const opened = new Set();
/** @type {Map<Integer, Thread[]>} */
const awaited = new Map();

class Thread {
  parent = current;
  children = 0;
  isJoining = false;

  /**
   * @param {Call} call
   * @param {unknown[]} references
   * @param {Integer[]} integers
   */
  constructor(call, references, integers) {
    this.references = references;
    this.integers = integers;
    this.steps = call(this);
  }

  /**
   * Gives the argument up, so that only the thread's own local holds it.
   * @param {number} index
   */
  take(index) {
    const argument = this.references[index];
    this.references[index] = null;
    return argument;
  }

  resume() {
    current = this;
    if (!this.steps.next().done) return;
    // An ended generator still holds its locals, and this thread's children still hold it.
    this.steps = ENDED;
    --alive;
    const { parent } = this;
    if (parent && --parent.children === 0 && parent.isJoining) {
      parent.isJoining = false;
      ready.push(parent);
    }
  }
}

/** @type {Generator} */
const ENDED = (function* () {})();

const self = () => /** @type {Thread} */ (current);

/** @type {(call: Call, references: unknown[], integers: Integer[]) => void} */
export function spawn(call, references, integers) {
  ++alive;
  if (current) ++current.children;
  ready.push(new Thread(call, references, integers));
}

/** @param {Call} main */
export function runAll(main) {
  spawn(main, [], []);
  while (ready.length > 0) {
    const turn = ready;
    ready = [];
    for (const thread of turn) thread.resume();
  }
  current = undefined;
  if (alive > 0) throw new Error("deadlock: no thread is left to signal a latch");
}

/** Whether the thread must yield, to join. */
export const waitsForChildren = () => (self().isJoining = self().children > 0);

/**
 * Whether the thread must yield, until the latch is open.
 * @param {Integer} latch
 */
export function waitsFor(latch) {
  if (opened.has(latch)) return false;
  if (!awaited.get(latch)?.push(self())) awaited.set(latch, [self()]);
  return true;
}

/** @param {Integer} latch */
export function signal(latch) {
  opened.add(latch);
  for (const thread of awaited.get(latch) ?? []) ready.push(thread);
  awaited.delete(latch);
}

export const closeLatches = () => opened.clear();
