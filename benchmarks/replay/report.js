// What `run` costs on H2 from its start to the finished report, and what the report's options change.
import { fastest, HEAPWRIGHT, megabytes, metered, scratch, seconds, table, times } from "../harness.js";
import { classPath, H2 } from "../subjects.js";

const ROUNDS = Number(process.env.ROUNDS ?? 2);

const java = ["java", "-Xmx256m", ...classPath("h2"), ...H2];
const report = [HEAPWRIGHT, "report", scratch("run/trace.hwt"), "-o", scratch("report.html")];
/** @type {[string, string[]][]} The first leaves the trace for the last ones. */
const cases = [
  ["`run`", [HEAPWRIGHT, "run", "-o", scratch("run"), "--", ...java]],
  ["`run --no-uses`", [HEAPWRIGHT, "run", "--no-uses", "-o", scratch("lean"), "--", ...java]],
  ["`report` alone", report],
  ["`report --gc none --curves none`", [...report, "--gc", "none", "--curves", "none"]],
  ["`report --gc all`", [...report, "--gc", "all"]],
];
const meters = cases.map(([, command], index) => metered(`memory-${index}`, command));
const [plain, ...results] = fastest([java, ...meters.map(({ command }) => command)], ROUNDS);

const row = table("From a program to its report", ["Command", "Time", `Against the plain ${seconds(plain)}`, "Memory"]);
cases.forEach(([title], index) =>
  row([title, seconds(results[index]), times(results[index] / plain), megabytes(meters[index].peak())]),
);
