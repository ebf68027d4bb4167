// These write figures as src/base/units.cpp and src/report/words.cpp do.

/** @param {number} value */
export const count = (value) => value.toLocaleString("en-US");

/**
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * `toFixed`, but with a tie going to the even digit, as in C++.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const tieBelowEven = (value * 2 ** (decimals + 1)) % 2 === 1 && (value * 10 ** decimals) % 2 === 0.5;
  return (tieBelowEven ? value - 0.5 / 10 ** decimals : value).toFixed(decimals);
}

/** @param {number} value */
const threeFigures = (value) => fixed(value, Number(value < 99.95) + Number(value < 9.995));

/** @param {number} value */
export function bytes(value) {
  if (value < 1024) return `${Math.round(value)} B`;
  let scaled = value / 1024;
  let unit = 0;
  for (; scaled >= 1023.5; ++unit) scaled /= 1024;
  return `${threeFigures(scaled)} ${"KMGTPE"[unit]}B`;
}

/**
 * For a round size: "4 MB" rather than "4.00 MB".
 * @param {number} value
 */
export const roundBytes = (value) => bytes(value).replace(/\.0+ |(\.\d)0 /, "$1 ");

/**
 * @param {number} part
 * @param {number} whole
 */
export function share(part, whole) {
  if (part === 0 || whole === 0) return "0%";
  const percent = (100 * part) / whole;
  if (percent < 0.1) return "<0.1%";
  if (part < whole && percent > 99.9) return ">99.9%";
  return `${fixed(percent, percent < 9.95 || (percent > 99 && part < whole) ? 1 : 0)}%`;
}

/** @param {number} value */
export function milliseconds(value) {
  if (value === 0) return "0 ms";
  return value < 999.5 ? `${threeFigures(value)} ms` : `${threeFigures(value / 1000)} s`;
}

/**
 * @param {number} value
 * @param {number} base
 */
export const multiple = (value, base) => `${threeFigures(value / base)}×`;
