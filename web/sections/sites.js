import { element, frameName, note, qualified } from "../dom.js";
import { rankingTable } from "../ranking.js";

/** @param {import("../types").Site} site */
function siteName({ class: type, frame, application_frame: caller }) {
  const name = element("div", qualified(type));
  if (frame) name.append(element("div.detail", "at ", frameName(frame)));
  else name.append(element("div.detail", "made by the VM, or before recording began"));
  if (caller && (caller.method !== frame?.method || caller.place !== frame.place)) {
    name.append(element("div.detail", "for ", frameName(caller)));
  }
  return name;
}

/** @type {import("../types").Section} */
export const sites = {
  id: "sites",
  title: "Sites",
  render({ sites: ranking, total }) {
    if (!ranking.rows.some(({ frame }) => frame)) return null;
    return [
      note("Where each class is allocated and, inside the JDK, for which line of the application."),
      ...rankingTable("Site", ranking, total, siteName),
    ];
  },
};
