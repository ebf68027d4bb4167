import { bar, element, note, table } from "../dom.js";
import { bytes, multiple } from "../format.js";

/** @type {import("../types").Section} */
export const heapNeeded = {
  id: "heap-needed",
  title: "Heap needed",
  render({ needs, total }) {
    if (needs.length === 0) return null;
    const largest = Math.max(...needs.map((need) => need.heap_bytes));
    const rows = needs.map(({ collector, heap_bytes: heap, exact }) => [
      collector,
      element("span.share", bar(heap / largest)),
      element("strong", `${exact ? "" : "about "}${bytes(heap)}`),
      multiple(heap, total.peak_bytes),
    ]);
    return [
      note(
        "The smallest heap in which each simulated collector finishes the trace. So small a heap is collected " +
          "over and over: it is a floor, and not a value for -Xmx. Mark-sweep cannot move objects, so it may " +
          "also run out in a somewhat larger heap, whose free space is in pieces. “heapwright minheap” searches " +
          "more finely, and for any collector.",
      ),
      table(["Collector", "", "Heap", "Of the peak"], rows),
    ];
  },
};
