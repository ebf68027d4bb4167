// Whether an allocator or a barrier goes quadratic: ten times the holes should take about ten times as long.
import { COLLECTORS, fastest, script, seconds, sim, table, times } from "../harness.js";

const STORE_EVERY = 8;

/**
 * One array keeps every other small object, which leaves `holes` holes. Larger objects, which fit none of
 * them, then churn, and some are stored all over the array.
 * @param {number} holes
 */
function* checkerboard(holes) {
  yield `a T1 O1 S${16 + 16 * holes} N${2 * holes}\n+ T1 O1`;
  let id = 1;
  for (let slot = 0; slot < 2 * holes; ++slot) yield `a T1 O${++id} S64 N0\nw T1 P1 #${slot} O${id}`;
  for (let slot = 1; slot < 2 * holes; slot += 2) yield `w T1 P1 #${slot} O0`;
  for (let step = 0; step < 20 * holes; ++step) {
    yield `a T1 O${++id} S${72 + 8 * (step % 16)} N1`;
    if (step % STORE_EVERY !== 0) continue;
    const slot = (/** @type {number} */ at) => 1 + 2 * ((at * 7919) % holes);
    yield `w T1 P1 #${slot(step / STORE_EVERY)} O${id}`;
    yield `w T1 P1 #${slot(step / STORE_EVERY + holes - holes / 100)} O0`;
  }
}

const CASES = [
  ...["first-fit", "next-fit", "segregated", "bump"].map((name) => `mark-sweep --allocator ${name}`),
  ...["remembered-set", "cards"].map((name) => `generational --barrier ${name}`),
  ...["snapshot", "incremental-update"].map((name) => `concurrent --barrier ${name}`),
];
CASES.push(...COLLECTORS.filter((name) => !CASES.some((flags) => flags.startsWith(name))));

const traces = [30_000, 300_000].map((holes) => ({ holes, path: script(`${holes}`, checkerboard(holes)) }));
const row = table("A fragmented heap", ["Collector", "30,000 holes", "300,000 holes"]);
for (const flags of CASES) {
  const [few, many] = fastest(
    traces.map(({ holes, path }) => sim(path, flags, 512 * holes)),
    3,
  );
  row([`\`${flags}\``, seconds(few), times(many / few)]);
}
