import { element, minor, note, shareBar, table } from "../dom.js";
import { bytes, count, counted } from "../format.js";

/** @type {import("../types").Section} */
export const threads = {
  id: "threads",
  title: "Threads",
  render({ threads: { count: names, rows }, total }) {
    if (names < 2) return null;
    const cells = rows.map((row) => [
      element("span", element("code", row.name), row.threads > 1 ? ` (${counted(row.threads, "thread")})` : ""),
      shareBar(row.bytes, total.bytes),
      element("strong", bytes(row.bytes)),
      minor(count(row.objects)),
    ]);
    return [
      table(["Thread", "Share", element("strong", "Allocated"), minor("Objects")], cells),
      ...(names > rows.length ? [note(`${rows.length} of ${count(names)} thread names.`)] : []),
    ];
  },
};
