#include "heapwright/gclog/hotspot_messages.hpp"

#include <algorithm>
#include <array>

namespace heapwright::gclog {
namespace {

bool is_any(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

PauseKind kind_of(std::string_view title) {
  if (title == "Young") return PauseKind::kYoung;
  if (title == "Mixed") return PauseKind::kMixed;
  if (title == "Full") return PauseKind::kFull;
  if (title == "Remark") return PauseKind::kRemark;
  return title == "Cleanup" ? PauseKind::kCleanup : PauseKind::kOther;
}

/// A trigger without its figures, so that those of one kind count together.
std::string_view cause_of_trigger(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kCauses{{
      {"Learning", "Learning"},
      {"instantaneous allocation rate", "Allocation Spike"},
      {"allocation rate", "Allocation Rate"},
      {"below minimum threshold", "Free Below Minimum"},
      {"Time since last GC", "Guaranteed Interval"},
      {"Allocation Failure", "Allocation Failure"},
      {"Allocated since last cycle", "Allocation Threshold"},
  }};
  for (const auto& [sign, cause] : kCauses) {
    if (contains(text, sign)) return cause;
  }
  Scanner in(text);
  return intern(in.seek("GC request") ? in.parenthesized().value_or("GC request")
                                      : in.until("0123456789(,:"));
}

}  // namespace

Phase::Phase(Scanner in) : title(in.until("(,0123456789")) {
  const std::string_view after_title = in.rest();
  while (in.parenthesized()) remarks = after_title.substr(0, after_title.size() - in.rest().size());
  heap = in.occupancy();
  in.take(",");
  duration_ms = in.duration_ms();
}

Pause pause_of(const Phase& phase, std::optional<double> end_s) {
  const std::string_view title = phase.title.substr(std::string_view("Pause ").size());
  Pause pause{.kind = kind_of(title), .start_s = shifted(end_s, -*phase.duration_ms)};
  pause.duration_ms = *phase.duration_ms;
  // G1's has a cause and collects, unlike that of CMS. Later JDKs call it Young (Concurrent Start).
  if (title == "Initial Mark" && !phase.remarks.empty()) pause.kind = PauseKind::kYoung;
  const bool has_cause = pause.is_collection();
  std::string name(title);
  Scanner remarks(phase.remarks);
  while (const auto remark = remarks.parenthesized()) {
    if (remark->starts_with("Evacuation Failure") || *remark == "Promotion Failed") {
      pause.evacuation_failed = true;
    } else if (has_cause && !is_any(*remark, {"Normal", "Concurrent Start", "Prepare Mixed", "Mixed"})) {
      pause.cause = intern(*remark);
    } else if (!is_any(*remark, {"unload classes", "process weakrefs", "update refs"})) {
      name.append(" (").append(*remark).append(")");
      if (*remark == "Mixed") pause.kind = PauseKind::kMixed;
    }
  }
  pause.name = intern(name);
  if (phase.heap) {
    pause.heap = phase.heap->used;
    pause.capacity = phase.heap->capacity;
  }
  return pause;
}

std::optional<Safepoints> read_safepoint(std::string_view message) {
  Scanner in(message);
  std::optional<double> total;
  std::optional<double> reaching;
  if (in.take("Total time for which application threads were stopped:")) {
    total = in.duration_ms();
    if (in.seek("Stopping threads took:")) reaching = in.duration_ms();
  } else if (in.take("Safepoint \"") && in.seek("Reaching safepoint:")) {
    reaching = in.duration_ms();
    if (in.seek("Total:")) total = in.duration_ms();
  }
  return total ? std::optional(Safepoints{1, *total, *total, reaching}) : std::nullopt;
}

bool ExitSummary::read(std::string_view message, Run& run) {
  message = trimmed(message);
  if (message == "Heap") {
    open_ = true;
    young_.reset();
    return true;
  }
  if (!open_) return false;
  const auto begins = [message](std::initializer_list<std::string_view> labels) {
    return std::ranges::any_of(labels, [message](auto label) { return message.starts_with(label); });
  };
  Scanner in(message);
  if (in.take("region size")) {
    if (const auto size = in.size()) run.region_size = size;
  } else if (message.ends_with(" used") && in.size() && in.seek("committed,")) {  // Shenandoah's.
    run.used_at_exit = in.size();
  } else if (const auto used = in.seek(" used ") ? in.size() : std::nullopt; !used) {
    return false;
  } else if (begins({"def new gen", "DefNew", "PSYoungGen", "par new gen"})) {
    young_ = used;
  } else if (begins({"tenured gen", "Tenured", "ParOldGen", "PSOldGen", "concurrent mark-sweep gen"})) {
    if (young_) run.used_at_exit = *young_ + *used;
  } else if (begins({"garbage-first heap", "ZHeap"})) {
    run.used_at_exit = used;
  } else {
    return false;
  }
  return true;
}

bool ShenandoahCycles::read(std::string_view message, Fragment& fragment) {
  Scanner in(message);
  if (in.take("Allocation pacing accrued:")) return in_pacing_ = true;
  if (in_pacing_ && trimmed(message).ends_with("<total>")) {
    in_pacing_ = false;
    if (const auto ms = in.decimal()) fragment.add_assist(*ms);
    return true;
  }
  if (in.take("Cancelling GC:") || in.take("Cancelling concurrent GC:")) {
    fragment.run.collector = Collector::kShenandoah;
    return true;
  }
  if (!in.take("Trigger")) return false;
  in.parenthesized();
  if (!in.take(":")) return false;
  trigger_ = cause_of_trigger(in.rest());
  return true;
}

void ShenandoahCycles::add(GcId id, const Phase& phase, std::optional<double> end_s, Fragment& fragment) {
  Run& run = fragment.run;
  run.collector = Collector::kShenandoah;
  run.allocated_is_lower_bound = true;
  const auto [entry, is_new] = cycles_.try_emplace(id);
  Cycle& cycle = entry->second;
  if (is_new) {
    cycle = {run.concurrent_cycles.size(), trigger_, shifted(end_s, -*phase.duration_ms)};
    run.concurrent_cycles.push_back({"Concurrent Cycle", trigger_});
  }
  ConcurrentCycle& listed = run.concurrent_cycles[cycle.index];
  if (phase.remarks.starts_with("(Young)")) listed.name = "Young Cycle";
  if (phase.remarks.starts_with("(Old)")) listed.name = "Old Cycle";
  if (phase.remarks.starts_with("(Global)")) listed.name = "Global Cycle";
  run.generational |= listed.name != "Concurrent Cycle";
  if (end_s && cycle.start_s) listed.duration_ms = std::max(0.0, 1000 * (*end_s - *cycle.start_s));

  // One cleanup follows marking, and a second follows evacuation unless the first was enough.
  if (!phase.heap || !phase.title.starts_with("Concurrent cleanup")) return;
  if (cycle.sample) fragment.samples[*cycle.sample].heap.ends_collection = false;
  fragment.samples.push_back({{end_s, 0, phase.heap->used, phase.heap->capacity},
                              cycle.sample ? Sample::Growth::kCopies : Sample::Growth::kAllocation});
  cycle.sample = fragment.samples.size() - 1;
}

std::string_view ShenandoahCycles::cause(GcId id) const {
  const auto found = cycles_.find(id);
  return found != cycles_.end() ? found->second.cause : trigger_;
}

}  // namespace heapwright::gclog
