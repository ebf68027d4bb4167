// A billion generated events, from `generate` to `sim` through a named pipe.
import {
  fastest,
  HEAPWRIGHT,
  MB,
  megabytes,
  metered,
  run,
  scratch,
  seconds,
  sim,
  table,
} from "../harness.js";

const pipe = scratch("pipe.hwt");
run(["mkfifo", pipe]);
const writer = metered("writer", [HEAPWRIGHT, "generate", "-o", pipe, "--events", "1000000000"]);
const reader = metered("reader", sim(pipe, "semispace", 64 * MB));
const both = `${writer.command.join(" ")} & ${reader.command.join(" ")} && wait $!`;
const [time] = fastest([["sh", "-c", both]], 1);
const row = table("A billion events", ["Time", "Memory of `generate`", "Memory of `sim`"]);
row([seconds(time), megabytes(writer.peak()), megabytes(reader.peak())]);
