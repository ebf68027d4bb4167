// MOP's 64-bit integers. One is a number while that is exact, and a BigInt only past 2^53, so the usual
// arithmetic allocates nothing. `<` and `==` compare the two kinds rightly.

/** @typedef {number | bigint} Integer */

export const GOLDEN = 0x9e3779b9 | 0;

/** @param {bigint} value */
export function wrap(value) {
  const wrapped = BigInt.asIntN(64, value);
  return Number.isSafeInteger(Number(wrapped)) ? Number(wrapped) : wrapped;
}

/** @type {(a: Integer, b: Integer) => Integer} */
export const add = (a, b) =>
  typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a + b) ? a + b : wrap(BigInt(a) + BigInt(b));

/** @type {(a: Integer, b: Integer) => Integer} */
export const subtract = (a, b) =>
  typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a - b) ? a - b : wrap(BigInt(a) - BigInt(b));

/** @type {(a: Integer, b: Integer) => Integer} */
export const multiply = (a, b) =>
  typeof a === "number" && typeof b === "number" && Number.isSafeInteger(a * b)
    ? a * b + 0 // Not -0, which V8 would box.
    : wrap(BigInt(a) * BigInt(b));

/** @type {(a: Integer, b: Integer) => Integer} */
export const divide = (a, b) =>
  typeof a === "number" && typeof b === "number" && b !== 0 ? (a - (a % b)) / b + 0 : wrap(BigInt(a) / BigInt(b));

/** @type {(a: Integer, b: Integer) => Integer} */
export const remainder = (a, b) =>
  typeof a === "number" && typeof b === "number" && b !== 0 ? (a % b) + 0 : wrap(BigInt(a) % BigInt(b));

/** @param {number} bits */
export function mix(bits) {
  bits = Math.imul(bits ^ ((bits >> 16) & 0xffff), 0x85ebca6b | 0);
  bits = Math.imul(bits ^ ((bits >> 13) & 0x7ffff), 0xc2b2ae35 | 0);
  return bits ^ ((bits >> 16) & 0xffff);
}

/** @type {(seed: Integer, range: Integer) => number} */
export function rand(seed, range) {
  if (range <= 0) throw new RangeError("rand needs a positive range");
  const low = typeof seed === "number" ? seed | 0 : Number(BigInt.asIntN(32, seed));
  const high = low === seed ? low >> 31 : typeof seed === "number" ? Math.floor(seed / 2 ** 32) : Number(seed >> 32n);
  const first = mix(low ^ mix((high + GOLDEN) | 0));
  const hash = (mix((first + GOLDEN) | 0) >>> 11) * 2 ** 32 + (first >>> 0);
  return typeof range === "number" ? hash % range : hash;
}

/**
 * Whether a Loop goes on.
 * @type {(index: Integer, end: Integer, step: Integer) => boolean}
 */
export function before(index, end, step) {
  if (step === 0) throw new RangeError("a Loop's step cannot be 0");
  return step > 0 ? index < end : index > end;
}

/**
 * A Loop's next index, which never wraps.
 * @type {(index: Integer, end: Integer, step: Integer) => Integer}
 */
export function advance(index, end, step) {
  const next = add(index, step);
  return next > index === step > 0 ? next : end;
}
