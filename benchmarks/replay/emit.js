// How long emitting takes, and what emitted Java costs beside Java that was written directly.
import { statSync, writeFileSync } from "node:fs";
import { fastest, HEAPWRIGHT, MB, megabytes, run, scratch, seconds, table, times } from "../harness.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const LANGUAGES = ["java", "go", "csharp", "js", "python"];

/**
 * @param {string} program
 * @param {string} language
 */
const emit = (program, language) => [HEAPWRIGHT, "mop", "emit", program, "--lang", language, "-o", scratch(language)];

/**
 * Writes a program of 10 MB.
 * @param {string} name
 * @param {string} head
 * @param {(index: number) => string} piece
 * @param {string} tail
 */
function largeProgram(name, head, piece, tail) {
  let text = `class Node { Node left; Node right; static Node[] kept }\n${head}`;
  for (let index = 1; text.length < 10 * MB; ++index) text += piece(index);
  writeFileSync(scratch(name), text + tail);
  return scratch(name);
}

const programs = {
  "Many methods": largeProgram(
    "methods.mop",
    "Node make0(Node given, int count) { return given }\n",
    (index) => `Node make${index}(Node given, int count) {
  node = NewInstance(Node)
  Loop(i, 0, count, 1) { node.left = make${index - 1}(given, count - 1) }
  If (count % 3 == ${index % 3}) { Node.kept[rand(count + ${index}, 64)] = node.left }
  node.right = given
  return node
}
`,
    "void main() { }\n",
  ),
  "One method": largeProgram(
    "method.mop",
    "void main() {\n  node0 = NewInstance(Node)\n",
    (index) => `  node${index % 5000} = NewInstance(Node)\n  node${index % 5000}.left = node${(index - 1) % 5000}\n`,
    "}\n",
  ),
};

let row = table("Parsing, checking and emitting", ["Program", "Size", "`mop check`", ...LANGUAGES]);
for (const [name, program] of Object.entries(programs)) {
  const commands = [[HEAPWRIGHT, "mop", "check", program], ...LANGUAGES.map((language) => emit(program, language))];
  row([name, megabytes(statSync(program).size), ...fastest(commands, ROUNDS).map(seconds)]);
}

const classes = scratch("java");
run(emit("benchmarks/emit/trees.mop", "java"));
run(["javac", "-J-Xmx256m", "-cp", classes, "-d", classes, `${classes}/Main.java`, "benchmarks/emit/Trees.java"]);
row = table("Binary trees in Java", ["Collector", "Written directly", "Emitted", "Ratio"]);
for (const collector of ["Serial", "Parallel", "G1"]) {
  const java = ["java", "-Xms256m", "-Xmx256m", `-XX:+Use${collector}GC`, "-cp", classes];
  const [direct, emitted] = fastest([[...java, "Trees"], [...java, `@${classes}/jvm.options`, "Main"]], ROUNDS);
  row([collector, seconds(direct), seconds(emitted), times(emitted / direct)]);
}
