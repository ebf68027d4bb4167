// Java programs against the workloads that are lifted from them. PROGRAMS=AvlTree,h2 narrows it.
import { readdirSync, readFileSync, statSync } from "node:fs";
import {
  fastest,
  HEAPWRIGHT,
  info,
  megabytes,
  millions,
  run,
  scratch,
  seconds,
  SUBJECTS,
  table,
  times,
} from "../harness.js";
import { classPath, PROGRAMS } from "../subjects.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const SOURCES = "benchmarks/lift";
const GUAVA = classPath("guava");
/** A trace has every allocation, so the original must not be spared any. */
const JAVA = ["java", "-XX:+UseSerialGC", "-Xms256m", "-Xmx256m", "-Xmn8m", "-XX:-DoEscapeAnalysis"];

/** @type {[string, string[]][]} The classes of each kind. Each takes its length as an argument. */
const SMALL = [
  ["GC", ["TreeChurn", "Sessions", "Workers"]],
  ["Guava", ["CacheEviction", "ImmutableLists", "SetCreation", "Traversal"]],
  ["Algorithm", ["AvlTree", "BellNumbers", "CalkinWilf", "Components", "Evaluator", "Fourier"]],
];

const all = [
  ...SMALL.flatMap(([kind, names]) => names.map((name) => ({ kind, name, words: [...GUAVA, name, "1"] }))),
  ...PROGRAMS.filter(([, name]) => SUBJECTS.includes(name)).map(([, name, words]) => ({ kind: "Subject", name, words })),
];

/** @param {string[]} command */
function timed(command) {
  const start = performance.now();
  const output = run(command);
  return { output, time: (performance.now() - start) / 1000 };
}

/** @type {(trace: string, java: string[], ...flags: string[]) => string[]} */
const record = (trace, java, ...flags) => [HEAPWRIGHT, "record", "-o", trace, ...flags, "--", ...java];

/** @type {(trace: string, program: string, ...flags: string[]) => any} */
function lift(trace, program, ...flags) {
  const { output, time } = timed([HEAPWRIGHT, "mop", "lift", trace, "-o", program, "--json", ...flags]);
  return { ...JSON.parse(output), time };
}

/** @type {(program: string, folder: string) => string[]} The arguments that make `java` run it. */
function inJava(program, folder) {
  run([HEAPWRIGHT, "mop", "emit", program, "--lang", "java", "-o", folder]);
  run(["javac", "-J-Xmx1g", "-J-XX:TieredStopAtLevel=1", "-sourcepath", folder, `${folder}/Main.java`]);
  // The usual class loader is Java code, whose objects would be counted.
  return [...readFileSync(`${folder}/jvm.options`, "utf8").trim().split("\n"), `-Xbootclasspath/a:${folder}`, "Main"];
}

/** @param {string} log */
const collections = (log) => readFileSync(log, "utf8").match(/Pause (Young|Full)/g)?.length ?? 0;
/** @param {number} share */
const percent = (share) => (Math.abs(share) < 0.00005 ? "0.00%" : `${(100 * share).toFixed(2)}%`);
/** @param {number} bytes */
const kilobytes = (bytes) => `${Math.round(bytes / 1024).toLocaleString("en")} KB`;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/**
 * The emitted program's classes are the only ones without a package. An array does not tell who made it.
 * @param {{name: string, objects: number}[]} emitted
 * @param {{lifted_name: string, objects: number}[]} original
 */
function instanceError(emitted, original) {
  const isOwn = (/** @type {string} */ name) => name !== "Object" && /^[^.[]+$/.test(name);
  const made = sum(emitted.filter(({ name }) => isOwn(name)).map(({ objects }) => objects));
  return made / sum(original.filter(({ lifted_name }) => isOwn(lifted_name)).map(({ objects }) => objects)) - 1;
}

/** @param {(typeof all)[number]} program */
function measure({ kind, name, words }) {
  const isSubject = kind === "Subject";
  const trace = scratch("original.hwt");
  const flags = isSubject ? ["--no-uses"] : []; // A subject gets a model, which needs none.
  const tracing = timed(record(trace, [...JAVA, ...words], ...flags)).time;
  const program = scratch(`${name}.mop`);
  // The emitted program has a start-up of its own, which only a subject dwarfs.
  const lifted = lift(trace, program, ...(isSubject ? [] : ["--application"]));

  const emitted = inJava(program, scratch(name));
  const logs = [scratch("original.log"), scratch("lifted.log")];
  const commands = [words, emitted].map((rest, at) => [...JAVA, `-Xlog:gc:file=${logs[at]}::filecount=0`, ...rest]);
  const [plain, generated] = fastest(commands, isSubject ? 1 : ROUNDS);
  run(record(scratch("again.hwt"), [...JAVA, ...emitted], ...flags));
  const [before, again] = [trace, scratch("again.hwt")].map(info);
  for (const runtime of ["go", "dotnet"]) run([HEAPWRIGHT, "mop", "run", program, "--runtime", runtime]);
  return {
    ...{ kind, name, tracing, lifted, plain, generated },
    traceBytes: statSync(trace).size,
    collections: logs.map(collections),
    objects: again.objects / before.objects - 1,
    instances: instanceError(again.classes, lifted.fidelity.classes),
    peak: again.peak_live_bytes / before.peak_live_bytes - 1,
  };
}

/** @param {typeof all} programs */
function compare(programs) {
  let row = table("The paper's table", ["Kind", "Program", "Orig", "Trace", "To MOP", "Gen", "Diff"]);
  const results = programs.map((program) => {
    const one = measure(program);
    row([
      ...[one.kind, one.name, seconds(one.plain)],
      `${seconds(one.tracing)} / ${megabytes(one.traceBytes)}`,
      `${seconds(one.lifted.time)} / ${kilobytes(one.lifted.program_bytes)}`,
      ...[`${seconds(one.generated)} (${times(one.generated / one.plain)})`, percent(one.objects)],
    ]);
    return one;
  });

  row = table("On the JVM", ["Program", "Instances", "Peak", "Collections"]);
  for (const { name, instances, peak, collections: counts } of results) {
    row([name, percent(instances), percent(peak), counts.join(" / ")]);
  }

  row = table("As `mop lift` reports them", [
    ...["Program", "Objects", "Form", "Threads", "Latches", "Slots"],
    ...["Error: objects", "Peak", "Worst of curve", "Lifetimes"],
  ]);
  for (const { name, lifted } of results) {
    const { objects, peak_live_bytes: peak, worst_curve_error: curve, lifetime_error: ages } = lifted.fidelity;
    row([
      ...[name, millions(objects.original), lifted.form],
      ...[lifted.threads, lifted.latches, lifted.hand_over_slots].map(String),
      ...[objects.error, peak.error, curve, ages].map(percent),
    ]);
  }
}

/** What `record --calls` costs, and how lifting grows with the trace. @param {string[]} names */
function vary(names) {
  const row = table("With calls, and at four times the length", [
    ...["Program", "`--calls`: recording", "Trace", "Lifted"],
    ...["Longer: objects", "To MOP", "Lifted"],
  ]);
  for (const name of names) {
    const [short, calls, long] = ["short", "calls", "long"].map((each) => scratch(`${each}.hwt`));
    const java = (/** @type {string} */ length) => [...JAVA, ...GUAVA, name, length];
    const [without, withCalls] = fastest([record(short, java("1")), record(calls, java("1"), "--calls")], ROUNDS);
    run(record(long, java("4")));
    const [base, structured, longer] = [short, calls, long].map((trace) => lift(trace, scratch("varied.mop"), "--application"));
    row([
      ...[name, times(withCalls / without), times(statSync(calls).size / statSync(short).size)],
      times(structured.program_bytes / base.program_bytes),
      times(longer.fidelity.objects.original / base.fidelity.objects.original),
      `${seconds(longer.time)} (${times(longer.time / base.time)})`,
      `${kilobytes(longer.program_bytes)}, a ${longer.form}`,
    ]);
  }
}

/** @param {string} name */
const isChosen = (name) => process.env.PROGRAMS?.split(",").includes(name) ?? true;

run(["javac", "-J-Xmx256m", "-d", scratch("."), ...GUAVA, ...readdirSync(SOURCES).map((name) => `${SOURCES}/${name}`)]);
compare(all.filter(({ name }) => isChosen(name)));
vary(["Sessions", "ImmutableLists", "AvlTree", "Evaluator"].filter(isChosen));
