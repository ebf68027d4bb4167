// The model, against the thesis's equations as worked out on paper.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { file, json, run } from "../text/harness.js";

const model = (flags) => json("model", ...flags.split(" ").filter(Boolean));
const near = (actual, expected, tolerance = 1e-9) =>
  assert.ok(Math.abs(actual - expected) < tolerance, `${actual} is not ${expected}`);

test("the defaults give the curves of Table 6.4", () => {
  const points = [
    ["mark-sweep", 1.5, 5 / 10.5],
    ["copy", 1.5, 0],
    ["sogc", 1.5, 5 / 9],
    ["mark-sweep", 3, 20 / 30],
    ["copy", 3, 10 / 14],
    ["sogc", 3, 20 / 27],
    ["copy", 2, 0],
    ["sogc", 1, 0],
  ];
  for (const [gc, rho, expected] of points) {
    const { productivity, effectivity } = model(`--gc ${gc} --rho ${rho}`);
    near(productivity, expected);
    near(effectivity, expected / rho);
  }
  assert.match(run("model", "--gc", "sogc", "--rho", "1.5").stdout, /sogc +1\.5 +0\.5556 +0\.3704/);
});

test("crossovers, optima and sensitivities are those of the closed forms", () => {
  const { crossovers, optima, sensitivity } = model("--rho 3");
  assert.deepEqual(
    crossovers.map(({ winner, loser }) => `${winner} > ${loser}`),
    ["copy > mark-sweep", "copy > sogc"],
  );
  // 2/(ρ-2) + 2 = 4/(ρ-1) + 3 is ρ² - ρ - 4 = 0.
  near(crossovers[0].rho, (1 + Math.sqrt(17)) / 2);
  near(crossovers[1].rho, 4);
  // Where η = x / ((a x + b)(x + c)), the best x is √(b c / a).
  near(optima[0].rho, 1 + Math.sqrt(4 / 13), 1e-6);
  near(optima[1].rho, 2 + Math.sqrt(4 / 12), 1e-6);
  near(optima[2].rho, 1.5, 1e-6);
  near(sensitivity.sogc["sogc.setup"], -3 / 27, 1e-5);
  near(sensitivity.sogc.lambda, -7 / 27, 1e-5);
  assert.match(run("model", "--gc", "sogc", "--rho", "3", "--lambda", "0.00001").stdout, /sogc\.setup +-1\.5e-05%/);
  assert.deepEqual(Object.keys(sensitivity.copy), ["rho", "lambda", "gc-threads", "copy.copy", "copy.allocate"]);
});

test("parallel and concurrent work and escapes change the overhead as documented", () => {
  const at = (flags) => model(`--rho 3 ${flags}`).productivity;
  near(at("--gc mark-sweep --gc-threads 4 --serial 20%"), 20 / (20 + 2 + 8 * 0.4));
  // Copying takes 2, in which 2/12 of a node is allocated. None of it stops the program.
  near(at("--gc copy --concurrent 100%"), 10 / 12);
  near(at("--gc copy --concurrent 100% --contention 100%"), (10 * (5 / 6)) / (12 * (5 / 6) + 2));
  // The program fills half of the room in 6.5, and waits for the rest of 100.
  near(at("--gc copy --concurrent 100% --cost copy.copy=100,concurrent.barrier=1"), 5 / 100);
  near(at("--gc sogc --escape 10%"), 20 / (27 + 0.1 * (2 * 2 + 8)));
});

test("costs come from a file, and flags override it", () => {
  const costs = {
    "mark-sweep": { mark: 8, scan: 2, allocate: 4, reclaim: 1 },
    copy: { copy: 9, allocate: 2 },
    sogc: { setup: 0, allocate: 2, reclaim: 0 },
  };
  writeFileSync(file("costs.json"), `\ufeff// Measured.\r\n${JSON.stringify({ version: 1, unit: "ns", lambda: 0.05, ...costs })}`);
  near(model("--costs costs.json --gc mark-sweep --rho 2").productivity, 20 / 37);
  near(model("--costs costs.json --gc sogc --rho 2 --lambda 0.5 --cost sogc.allocate=6").productivity, 2 / 8);
  writeFileSync(file("rateless.json"), JSON.stringify({ version: 1, unit: "ns", ...costs }));
  near(model("--costs rateless.json --gc copy --rho 3 --lambda 0.05").productivity, 20 / 31);
  assert.match(run("model", "--costs", "rateless.json").stderr, /rateless\.json: its costs are in ns.*--lambda/);
});

test("a trace gives the live size and the rate, phase by phase", () => {
  // Half of the objects are made while one array is live, and half while two are.
  const phase = "Loop(i, 0, 50000, 1) { x = NewInstance(Object) }";
  const array = "NewArray(byte, 1048576, 1)";
  writeFileSync(file("two.mop"), `void main() {\n a = ${array}\n ${phase}\n b = ${array}\n ${phase}\n}`);
  const result = model("two.mop --gc sogc --heap 3m");
  near(result.rho, 1.5, 1e-3);
  near(result.productivity, 2 / (27 / 20 + 9 / 5), 3e-3);
  near(model("two.mop --duration 1ms --ghz 2").parameters.lambda, 100_002 / 2e6);
  const [, next] = /^Next, .*: heapwright (sweep two\.mop .*)/m.exec(run("model", "two.mop").stderr);
  assert.equal(run(...next.split(" ")).status, 0);
});

test("the simulator's counts of work, at the costs of Table 6.4, give the same productivity", () => {
  writeFileSync(
    file("nodes.mop"),
    `class Node { Node next; static Node all }
void handle() { node = NewInstance(Node) }
void main() {
  Loop(i, 0, 5000, 1) {
    node = NewInstance(Node)
    node.next = Node.all
    Node.all = node
  }
  Loop(i, 0, 50000, 1) { event handle() }
}`,
  );
  const simulate = (gc, rho) => json("sim", "nodes.mop", "--gc", gc, "--heap", `${rho}x`);
  const productivity = (gc, rho, overhead) => {
    const [first, second] = simulate(gc, rho).collections;
    const nodes = second.after_objects - first.after_objects;
    return (10 * nodes) / (10 * nodes + overhead(second, nodes));
  };
  const sweeping = (work, nodes) => 3 * work.objects_marked + work.objects_swept + nodes + work.objects_freed;
  const copying = (work, nodes) => 2 * work.objects_copied + 2 * nodes;
  for (const rho of [1.1, 1.5, 3])
    near(productivity("mark-sweep", rho, sweeping), model(`--gc mark-sweep --rho ${rho}`).productivity, 1e-3);
  near(productivity("semispace", 3, copying), model("--gc copy --rho 3 --cost copy.copy=4").productivity, 1e-3);
  // The set-up pool is never looked at again, as with sogc.setup=0.
  const { totals } = simulate("sogc", 1.1);
  assert.deepEqual([totals.collection_count, totals.objects_marked, totals.objects_swept], [0, 0, 0]);
});

test("bad input is refused with its cause", () => {
  writeFileSync(file("typo.json"), '{"version": 1, "unit": "cycles", "sogc": {"set_up": 1}}');
  writeFileSync(file("part.json"), '{"version": 1, "unit": "ns", "sogc": {"setup": 1}}');
  writeFileSync(file("cut.json"), '{"version": 1,');
  const cases = [
    ["--rho 1,5", /--rho: '1,5' is not a number .* point/],
    ["--rho 0.5", /from 1 to 1000/],
    ["--rho nan", /not a number/],
    ["--gc immix", /not one of mark-sweep, copy, sogc/],
    ["--gc semispace", /is 'copy'.*double/],
    ["--cost mark=1", /no cost 'mark'; there are mark-sweep\.mark/],
    ["--cost sogc.setup=-1", /--cost: '-1' is not a number/],
    ["--heap 1g", /need a TRACE/],
    ["--costs typo.json", /typo\.json: there is no cost 'sogc\.set_up'/],
    ["--costs part.json", /part\.json: it lacks mark-sweep\.mark/],
    ["--costs cut.json", /cut\.json: it is not JSON/],
    ["--costs cut.json -o cut.json", /would replace/],
  ];
  for (const [flags, message] of cases) {
    const { status, stdout, stderr } = run("model", ...flags.split(" "));
    assert.deepEqual([status, stdout], [2, ""], flags);
    assert.match(stderr, message);
  }
});
