// What src/report/waste_chapter.cpp puts in the page. Sizes are average bytes unless they name the peak.

import type { Frame } from "../types";

export type Phases = [lag: number, use: number, drag: number, unused: number];

/** Empty without `--source`. */
export type Code = { number: number; text: string; marked: boolean }[];

export interface Finding {
  kind: string;
  title: string;
  problem: string;
  advice: string;
  chain: string;
  average_saving: number;
  peak_saving: number;
  code: Code;
}

export interface Site {
  class: string;
  frame: Frame | null;
  /** The application's line, if that is another. */
  caller: Frame | null;
  chain: string;
  code: Code;
  phases: Phases;
  peak_wasted: number;
}

/** Its kind is 0 for a library's method, 1 for the application's, and 2 for the class allocated. */
export type FlameNode = [depth: number, name: number, kind: number, lag: number, drag: number, unused: number];

export interface Group {
  depth: number;
  reference: string;
  class: string;
  objects: number;
  bytes: number;
  wasted: number;
}

export interface Waste {
  clock: number;
  total: Phases;
  /** Whether some objects do not count. */
  filtered: boolean;
  band_width: number;
  bands: Phases[];
  finding_count: number;
  findings: Finding[];
  holders: { name: string; chain: string; chiefly: string; bytes: number; peak_bytes: number }[];
  site_count: number;
  /** The first `depth` by each measure. */
  sites: { depth: number; rows: Site[] };
  /** Each node is followed by its children. */
  flame: { names: string[]; nodes: FlameNode[] };
  peak_bytes: number;
  /** The dominator tree at the peak, likewise. */
  tree: Group[];
}
