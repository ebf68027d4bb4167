/** @type {import("../types").Section[]} */
export const sections = [];
