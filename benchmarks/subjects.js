// The real programs that benchmarks run. Importing this builds them and writes their inputs.
import { readFileSync, writeFileSync } from "node:fs";
import { run, scratch } from "./harness.js";

const JARS = "/usr/share/java";
const INPUTS = "benchmarks/subjects";

/** @param {string[]} jars */
export const classPath = (...jars) => ["-cp", [scratch("."), ...jars.map((jar) => `${JARS}/${jar}.jar`)].join(":")];
/**
 * @param {number} count
 * @param {(index: number) => string} line
 */
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

const LUCENE = classPath("lucene-core-8.7.0");
export const H2 = ["org.h2.tools.RunScript", "-url", "jdbc:h2:mem:shop", "-script", scratch("shop.sql")];
const XALAN = ["org.apache.xalan.xslt.Process", "-IN", scratch("loans.xml"), "-XSL", `${INPUTS}/loans.xsl`];
const JYTHON = ["-Dpython.home=/usr/share/jython", "-Dpython.cachedir.skip=true", "org.python.util.jython"];
const JAVAC = ["-m", "jdk.compiler/com.sun.tools.javac.Main", ...LUCENE];
const SOURCES = ["Repeat", "Search", "Trees"].map((name) => `${INPUTS}/${name}.java`);

/** @type {[string, string, string[]][]} A title, a name, and the arguments to `java`. */
export const PROGRAMS = [
  ["H2", "h2", [...classPath("h2"), ...H2]],
  ["Xalan", "xalan", [...classPath("xalan2", "serializer", "xercesImpl"), ...XALAN]],
  ["Lucene", "lucene", [...LUCENE, "Search"]],
  ["Jython", "jython", [...classPath("jython"), ...JYTHON, "-S", "-B", `${INPUTS}/routes.py`]],
  // Its own folder, since an older JDK could not load the classes that a newer one leaves.
  ["javac, three files", "javac", [...JAVAC, "-d", scratch("compiled"), ...SOURCES]],
  ["Binary trees", "trees", [...classPath(), "Trees"]],
  ["The same, on all cores", "trees", [...classPath(), "Trees", "parallel"]],
];

run(["java", "-Xmx256m", ...JAVAC, "-d", scratch("."), ...SOURCES]);
// The demo's script, with more orders.
writeFileSync(scratch("shop.sql"), readFileSync("examples/shop.sql", "utf8").replace("12000", "30000"));
const branches = lines(150, (id) => `<branch id="${id}">Branch ${id}</branch>`);
const loans = lines(40_000, (id) => {
  const reader = `<reader>Reader ${(id * 613) % 9973}</reader>`;
  return `<loan branch="${(id * 37) % 150}">${reader}<days>${(id * 11) % 40}</days></loan>`;
});
writeFileSync(scratch("loans.xml"), `<loans>${branches}${loans}</loans>`);
