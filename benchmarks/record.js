// What recording costs, from the start to the finished trace. It leaves the subjects' traces for the others.
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { fastest, HEAPWRIGHT, info, millions, run, scratch, seconds, table, times } from "./harness.js";

const JARS = "/usr/share/java";
const INPUTS = "benchmarks/subjects";
const ROUNDS = Number(process.env.ROUNDS ?? 3);

/** @param {string[]} jars */
const classPath = (...jars) => ["-cp", [scratch("."), ...jars.map((jar) => `${JARS}/${jar}.jar`)].join(":")];
/** @param {string[]} words */
const java = (words) => ["java", "-Xmx256m", ...words];
/**
 * @param {string} trace
 * @param {string[]} flags
 * @param {string[]} words
 */
const record = (trace, flags, words) => [HEAPWRIGHT, "record", "-o", trace, ...flags, "--", ...java(words)];
/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

const LUCENE = classPath("lucene-core-8.7.0");
const H2 = ["org.h2.tools.RunScript", "-url", "jdbc:h2:mem:shop", "-script", scratch("shop.sql")];
const XALAN = ["org.apache.xalan.xslt.Process", "-IN", scratch("loans.xml"), "-XSL", `${INPUTS}/loans.xsl`];
const JYTHON = ["-Dpython.home=/usr/share/jython", "-Dpython.cachedir.skip=true", "org.python.util.jython"];
const JAVAC = ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", scratch("."), ...LUCENE];
const SOURCES = ["Repeat", "Search", "Trees"].map((name) => `${INPUTS}/${name}.java`);

/** @type {[string, string, string[]][]} */
const PROGRAMS = [
  ["H2", "h2", [...classPath("h2"), ...H2]],
  ["Xalan", "xalan", [...classPath("xalan2", "serializer", "xercesImpl"), ...XALAN]],
  ["Lucene", "lucene", [...LUCENE, "Search"]],
  ["Jython", "jython", [...classPath("jython"), ...JYTHON, "-S", "-B", `${INPUTS}/routes.py`]],
  ["javac, three files", "javac", [...JAVAC, ...SOURCES]],
  ["Binary trees", "trees", [...classPath(), "Trees"]],
  ["The same, on all cores", "trees", [...classPath(), "Trees", "parallel"]],
];

mkdirSync("build/bench/traces", { recursive: true });
run(java([...JAVAC, ...SOURCES]));
// The demo's script, with more orders.
writeFileSync(scratch("shop.sql"), readFileSync("examples/shop.sql", "utf8").replace("12000", "30000"));
const branches = lines(150, (id) => `<branch id="${id}">Branch ${id}</branch>`);
const loans = lines(40_000, (id) => {
  const reader = `<reader>Reader ${(id * 613) % 9973}</reader>`;
  return `<loan branch="${(id * 37) % 150}">${reader}<days>${(id * 11) % 40}</days></loan>`;
});
writeFileSync(scratch("loans.xml"), `<loans>${branches}${loans}</loans>`);

let row = table("Recording", ["Program", "Plain", "`record`", "`--no-uses`", "Events", "Bytes an event"]);
for (const [title, name, words] of PROGRAMS) {
  const trace = `build/bench/traces/${name}.hwt`;
  const commands = [java(words), record(trace, [], words), record(scratch("t.hwt"), ["--no-uses"], words)];
  const [plain, full, lean] = fastest(commands, ROUNDS);
  const { events } = info(trace);
  const bytes = (statSync(trace).size / events).toFixed(2);
  row([title, seconds(plain), times(full / plain), times(lean / plain), millions(events), bytes]);
}

row = table("Warm, while the program runs", ["Program", "Plain", "`record`", "`--no-uses`"]);
const repeated = [...classPath("h2"), "Repeat", "5", ...H2];
const warm = Number(run(java(repeated)));
const slowed = [[], ["--no-uses"]].map((flags) => Number(run(record(scratch("t.hwt"), flags, repeated))));
row(["H2, the quickest of five runs in one JVM", seconds(warm), ...slowed.map((time) => times(time / warm))]);
