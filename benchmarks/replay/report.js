// What `run` costs on H2 from its start to the finished report, and what the report's options change.
import { fastest, HEAPWRIGHT, megabytes, metered, scratch, seconds, table, times } from "../harness.js";
import { classPath, H2 } from "../subjects.js";

const ROUNDS = Number(process.env.ROUNDS ?? 2);

const java = ["java", "-Xmx256m", ...classPath("h2"), ...H2];
/** @param {string} folder */
const report = (folder) => [HEAPWRIGHT, "report", scratch(`${folder}/trace.hwt`), "-o", scratch("report.html")];
/** @type {[string, string[]][]} The first two leave the traces for the others. */
const cases = [
  ["`run`", [HEAPWRIGHT, "run", "-o", scratch("full"), "--", ...java]],
  ["`run --no-uses`", [HEAPWRIGHT, "run", "--no-uses", "-o", scratch("lean"), "--", ...java]],
  ["`report` alone", report("full")],
  ["`report` of the trace without uses", report("lean")],
  ["The same, with `--gc all`", [...report("lean"), "--gc", "all"]],
];
const meters = cases.map(([, command], index) => metered(`memory-${index}`, command));
const [plain, ...results] = fastest([java, ...meters.map(({ command }) => command)], ROUNDS);

const row = table("From a program to its report", ["Command", "Time", `Against the plain ${seconds(plain)}`, "Memory"]);
cases.forEach(([title], index) =>
  row([title, seconds(results[index]), times(results[index] / plain), megabytes(meters[index].peak())]),
);
