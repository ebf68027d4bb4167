// What src/report/advice.cpp puts in the page.

interface Pauses {
  pause_total_ms: number;
  pause_max_ms: number;
}

interface Choice {
  name: string;
  title: string;
  heap_bytes: number;
  flags: string[];
}

interface Collector extends Choice {
  min_heap_bytes: number;
  ample_heap_bytes: number;
  container_bytes: number | null;
  within_memory: boolean;
  within_pause: boolean;
  predicted: Pauses & { minor_collections: number; full_collections: number; promoted_bytes: number };
  promoting_sites: { name: string; promoted_bytes: number }[];
  curve: (Pauses & { heap_bytes: number })[];
}

export interface Advice {
  recommended: string;
  jdk: number;
  mutator_ms: number;
  peak_allocation_bytes_per_s: number;
  collectors: Collector[];
  concurrent_collectors: (Choice & { live_bytes: number; headroom_bytes: number })[];
}
