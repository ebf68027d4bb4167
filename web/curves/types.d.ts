// What `curves_chapter` of src/report/sweep_result.cpp puts in the page. Sizes are in bytes.

/** One run. One that failed has no measures. */
export interface Point {
  heap: number;
  failure?: "out-of-memory" | "verify-failed";
  /** Pauses, concurrent work and barriers. */
  gc_ms?: number;
  max_pause_ms?: number;
  collections?: number;
  marked?: number;
  copied?: number;
  /** In the last level of the cache, if one was simulated. */
  misses?: number;
}

/** The runs that differ only in their heap. */
export interface Curve {
  /** The collector and its flags. */
  name: string;
  /** The peak live size in its layout. */
  peak: number;
  points: Point[];
}

export interface Measure {
  key: Exclude<keyof Point, "heap" | "failure">;
  label: string;
  format(value: number): string;
  axis: import("uplot").Axis;
}
