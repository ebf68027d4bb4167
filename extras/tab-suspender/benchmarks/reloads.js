// Reloads in simulated browsing: the extension's policy against recency alone, and against knowing the future.
import { table } from "../../../benchmarks/harness.js";
import { browse, POLICIES, reloads, USERS } from "./browsing.js";

const DAYS = 20;

const row = table(`Reloads a simulated day, over ${DAYS} days`, [
  "User",
  "Tabs kept",
  "Recency alone",
  "The extension",
  "Change",
  "Days with fewer",
  "With foresight",
]);
for (const [name, user] of Object.entries(USERS)) {
  const days = Array.from({ length: DAYS }, (_, day) => browse(user, day + 1));
  for (const keep of [5, 10, 20]) {
    const [recency, ours, foresight] = [POLICIES.recency, POLICIES.ours, POLICIES.foresight].map((policy) =>
      days.map((visits) => reloads(visits, policy, keep)),
    );
    const mean = (/** @type {number[]} */ counts) => counts.reduce((sum, count) => sum + count) / DAYS;
    const change = 100 * (mean(ours) / mean(recency) - 1);
    row([
      keep === 5 ? name : "",
      `${keep}`,
      mean(recency).toFixed(0),
      mean(ours).toFixed(0),
      `${change < 0 ? "−" : "+"}${Math.abs(change).toFixed(1)}%`,
      `${ours.filter((count, day) => count < recency[day]).length}`,
      mean(foresight).toFixed(0),
    ]);
  }
}
