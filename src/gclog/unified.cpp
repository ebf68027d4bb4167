// Unified logging, which HotSpot has had since JDK 9.

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "heapwright/gclog/decorators.hpp"
#include "heapwright/gclog/hotspot_messages.hpp"
#include "heapwright/gclog/parser.hpp"

namespace heapwright::gclog {
namespace {

constexpr std::size_t kDeepestPauses = 2;  // A full collection inside a young one.
constexpr GcId kGreatestId = UINT32_MAX;

std::optional<GcId> take_id(Scanner& in) {
  Scanner ahead = in;
  const auto id = ahead.take("GC(") ? ahead.integer() : std::nullopt;
  if (!id || *id > kGreatestId || !ahead.take(")")) return std::nullopt;
  in = ahead;
  return id;
}

std::optional<Collector> announced_collector(std::string_view message) {
  constexpr std::array<std::pair<std::string_view, Collector>, 7> kNames{{
      {"Serial", Collector::kSerial},
      {"Parallel", Collector::kParallel},
      {"G1", Collector::kG1},
      {"Concurrent Mark Sweep", Collector::kCms},
      {"The Z Garbage Collector", Collector::kZgc},
      {"Shenandoah", Collector::kShenandoah},
      {"Epsilon", Collector::kEpsilon},
  }};
  Scanner in(message);
  if (!in.take("Using ")) return std::nullopt;
  const std::string_view name = in.until("\\");  // A line end, in JSON.
  const auto found = std::ranges::find(kNames, name, [](const auto& entry) { return entry.first; });
  return found != kNames.end() ? std::optional(found->second) : std::nullopt;
}

/// For a log that lacks its first lines.
std::optional<Collector> collector_of(const Pause& pause) {
  const auto begins = [&](std::string_view start) { return pause.name.starts_with(start); };
  if (begins("Mark ") || begins("Relocate ")) return Collector::kZgc;
  if (begins("Init ") || begins("Final ") || begins("Degenerated")) return Collector::kShenandoah;
  if (begins("Young (") || begins("Cleanup") || pause.cause.starts_with("G1 ")) return Collector::kG1;
  if (begins("Initial Mark") && pause.cause.empty()) return Collector::kCms;
  return pause.cause == "Ergonomics" ? std::optional(Collector::kParallel) : std::nullopt;
}

Change operator+(const Change& one, const Change& other) {
  return {one.before + other.before, one.after + other.after};
}

/// The pause's own line has whole megabytes.
void refine_heap(Pause& pause) {
  if (!pause.heap || !pause.spaces.young || !pause.spaces.old) return;
  const Change sum = *pause.spaces.young + *pause.spaces.old;
  const auto near = [](Bytes fine, Bytes coarse) {
    return fine + 2 * kKiB >= coarse && fine < coarse + kMiB;
  };
  if (near(sum.before, pause.heap->before) && near(sum.after, pause.heap->after)) pause.heap = sum;
}

/// Reads the messages of one process into one fragment.
class Jvm {
 public:
  explicit Jvm(Fragment& fragment) : fragment_(&fragment) {}

  [[nodiscard]] Fragment& fragment() const { return *fragment_; }

  /// Whether the message is the next process's, or from elsewhere in this one's life.
  [[nodiscard]] bool is_ended_by(const Decorators& line, std::string_view message) const {
    Scanner in(message);
    const std::optional<GcId> id = take_id(in);
    const bool is_stall = message.starts_with("Allocation Stall") || message.starts_with("Relocation Stall");
    if (fragment_->goes_back(line.stamp) && !is_stall && (id || !line.tags.empty())) {
      // A date may just have been corrected.
      if (fragment_->axis != &Stamp::date_s || (id && id < fragment_->greatest_id)) return true;
    }
    if (id) {
      if (!fragment_->last_in_sequence || *id + 1 >= *fragment_->last_in_sequence) return false;
      return in.take("Pause Young") || in.take("Pause Full") || in.take("Garbage Collection") ||
             in.take("Minor Collection");
    }
    if (announced_collector(message)) {
      return fragment_->greatest_id || (announced_ && decorated_ == line.telling());
    }
    return fragment_->greatest_id && (in.take("Initializing The Z") || in.take("Heap region size:"));
  }

  /// Whether the message is surely the JVM's.
  bool read(const Decorators& line, std::string_view message) {
    Scanner in(message);
    const std::optional<GcId> id = take_id(in);
    const bool known = id || read_general(line, message);
    if (id) read_collection(line, *id, in);
    if (!id && (known || !line.tags.empty())) fragment_->see(line.stamp);
    if (!line.tags.empty()) fragment_->evident = true;
    const bool sure = !line.tags.empty() || id || (known && line.telling());
    decorated_ |= sure && line.telling();
    return sure;
  }

  /// Whether its lines are decorated, so that bare ones are the program's.
  [[nodiscard]] bool decorated() const { return decorated_; }

 private:
  /// What the lines before a pause's last one say of it.
  struct Details {
    GcId id = 0;
    Spaces spaces;
    bool evacuation_failed = false;
  };

  /// A cycle of ZGC or CMS, until its last line.
  struct Cycle {
    std::string_view cause;
    std::optional<double> start_s;
    std::optional<Bytes> allocated;
    bool sampled = false;  ///< Its young collections were.
  };

  [[nodiscard]] Run& run() const { return fragment_->run; }

  bool read_general(const Decorators& line, std::string_view message) {
    if (const auto collector = announced_collector(message)) {
      run().collector = collector;
      run().from_start = fragment_->evident = announced_ = true;
      return true;
    }
    if (const auto safepoint = read_safepoint(message)) {
      run().safepoints += *safepoint;
      return true;
    }
    return read_stall(line, message) || read_setting(message) || exit_.read(message, run()) ||
           shenandoah_.read(message, *fragment_);
  }

  bool read_setting(std::string_view message) {
    Scanner in(message);
    const auto set = [&in](std::optional<Bytes>& value) {
      const auto size = in.size();
      if (size) value = size;
      return size.has_value();
    };
    if (in.take("Version:")) {
      const std::string_view version = in.until("(");
      const std::string_view build = in.parenthesized().value_or("");
      if (build != "release" && !build.ends_with("debug")) return false;
      run().version = intern(version);
      return true;
    }
    if (in.take("CPUs:") && in.seek("total,")) {
      if (const auto count = in.integer()) run().cpus = static_cast<unsigned>(*count);
      return true;
    }
    if (in.take("Mode: Generational")) return run().generational = true;
    in.take("Heap ");
    if (in.take("Min Capacity:")) return set(run().min_heap);
    if (in.take("Initial Capacity:")) return set(run().initial_heap);
    if (in.take("Max Capacity:")) return set(run().max_heap);
    if (in.take("Region Size:") || in.take("region size:")) return set(run().region_size);
    if (in.take("address:") && in.seek("size:") && !run().max_heap) {
      if (const auto size = in.integer(); size && in.take("MB")) run().max_heap = *size * kMiB;
    }
    return false;
  }

  bool read_stall(const Decorators& line, std::string_view message) {
    Scanner in(message);
    const bool relocation = in.take("Relocation Stall (");
    if (!relocation && !in.take("Allocation Stall (")) return false;
    const std::size_t name_end = message.rfind(')');  // A thread's name may hold anything.
    const auto duration = Scanner(message.substr(name_end + 1)).duration_ms();
    if (!duration) return false;
    run().collector = Collector::kZgc;
    fragment_->evident = true;
    run().stalls.push_back(
        {relocation, shifted(fragment_->see(line.stamp, {}, *duration), -*duration), *duration});
    return true;
  }

  void read_collection(const Decorators& line, GcId id, Scanner in) {
    exit_.close();
    const bool young = in.take("Y:") || in.take("y:");
    const bool old = !young && in.take("O:");
    run().generational |= young || old;
    const std::string_view text = trimmed(in.rest());
    const auto begins = [text](std::string_view start) { return text.starts_with(start); };
    const bool is_cycle =
        begins("Garbage Collection") || begins("Minor Collection") || begins("Major Collection");
    const bool is_phase = is_cycle || begins("Pause ") || begins("Concurrent ") || begins("Young Generation");
    if (line.detail || !is_phase || contains(line.tags, "stats")) {
      fragment_->see(line.stamp, id);
      if (!line.detail && !old) read_detail(line, id, text);
      return;
    }
    const Phase phase{Scanner(text)};
    const std::optional<double> end = fragment_->see(line.stamp, id, phase.duration_ms.value_or(0));
    if (is_cycle) {
      read_zgc_cycle(id, phase, end);
      if (text.ends_with("Aborted")) fragment_->complete(id);  // As it would be by its pauses, if logged.
    } else if (begins("Pause ")) {
      read_pause(id, phase, end, young ? " (Young)" : old ? " (Old)" : "");
    } else if (begins("Concurrent ")) {
      read_concurrent(id, phase, end);
    } else if (young && phase.heap) {
      cycles_[id].sampled = true;
      sample_zgc(cycles_[id], *phase.heap, end, Sample::Growth::kAllocation);
    }
  }

  void read_detail(const Decorators& line, GcId id, std::string_view text) {
    if (details_.id != id) details_ = {id};
    Spaces& spaces = details_.spaces;
    Scanner in(text);
    const auto space = [&](std::optional<Change>& change, std::optional<Collector> collector = {}) {
      if (const auto occupancy = in.occupancy()) change = occupancy->used;
      if (!run().collector) run().collector = collector;
    };
    const auto young = [&](Collector collector) {
      space(spaces.young, collector);
      if (in.take("Eden:")) space(spaces.eden);
      if (in.take("From:")) space(spaces.survivor);
    };
    const auto regions = [&](std::optional<Change>& change) {
      const auto before = in.integer();
      const auto after = in.take("->") ? in.integer() : std::nullopt;
      if (before && after) change = Change{*before, *after};
      if (spaces.eden && spaces.survivor) spaces.young = *spaces.eden + *spaces.survivor;
      run().collector = Collector::kG1;
    };
    if (in.take("DefNew:")) return young(Collector::kSerial);
    if (in.take("PSYoungGen:")) return young(Collector::kParallel);
    if (in.take("ParNew:")) return young(Collector::kCms);
    if (in.take("Tenured:") || in.take("ParOldGen:") || in.take("PSOldGen:") || in.take("CMS:")) {
      return space(spaces.old);
    }
    if (in.take("Eden regions:")) return regions(spaces.eden);
    if (in.take("Survivor regions:")) return regions(spaces.survivor);
    if (in.take("Old regions:")) return regions(spaces.old);
    if (in.take("Humongous regions:")) return regions(spaces.humongous);
    if (in.take("To-space exhausted") || in.take("Promotion failed")) {
      details_.evacuation_failed = true;
    } else if (in.take("Allocated:")) {  // A row of ZGC's table, whose last figure is for the whole cycle.
      in.take("-");
      while (const auto size = in.size()) {
        cycles_[id].allocated = size;
        in.parenthesized();
      }
    } else if (in.take("Max Capacity:")) {
      if (const auto size = in.size()) run().max_heap = size;
    } else if (!read_stall(line, text)) {
      shenandoah_.read(text, *fragment_);
    }
  }

  void read_pause(GcId id, const Phase& phase, std::optional<double> end, std::string_view generation) {
    // Parts of ZGC's pauses and rows of Shenandoah's statistics, which a log without levels and tags hides.
    if (phase.title.starts_with("Pause Roots") || phase.title.starts_with("Pause Weak Roots") ||
        phase.remarks.ends_with("(G)") || phase.remarks.ends_with("(N)") ||
        !phase.title.starts_with("Pause ")) {
      return;
    }
    std::vector<GcId>& open = fragment_->open_pauses;
    std::erase(open, id);
    if (!phase.duration_ms) {
      fragment_->evident = true;
      if (open.size() == kDeepestPauses) {
        open.erase(open.begin());
        ++run().unfinished;
      }
      open.push_back(id);
      return;
    }
    Pause pause = pause_of(phase, end);
    if (!run().collector) run().collector = collector_of(pause);
    if (!generation.empty() && phase.remarks.empty())
      pause.name = intern(std::string(pause.name).append(generation));
    if (const auto cycle = cycles_.find(id); cycle != cycles_.end()) pause.cause = cycle->second.cause;
    if (run().collector == Collector::kShenandoah && pause.cause.empty()) pause.cause = shenandoah_.cause(id);
    if (run().collector == Collector::kCms && pause.name == "Initial Mark")
      cycles_[id].start_s = pause.start_s;
    if (details_.id == id) {
      pause.spaces = details_.spaces;
      pause.evacuation_failed |= details_.evacuation_failed;
      if (run().collector != Collector::kG1) refine_heap(pause);
      details_ = {};
    }
    if (last_pause_ == id + 1) enclose_last_pause(pause);
    if (pause.is_collection() || pause.name.starts_with("Init Mark")) fragment_->sequence(id);
    if (!fragment_->first_pause) fragment_->first_pause = id;
    last_pause_ = id;
    fragment_->complete(id);
    fragment_->add(pause);
  }

  void enclose_last_pause(const Pause& outer) {
    Pause& inner = run().pauses.back();
    if (!can_enclose(outer, inner)) return;
    inner.nested = true;
    if (inner.heap && outer.heap) fragment_->samples.pop_back();
  }

  void read_concurrent(GcId id, const Phase& phase, std::optional<double> end) {
    if (!phase.duration_ms) return;
    const std::string_view title = phase.title;
    if (title == "Concurrent Cycle" || title == "Concurrent Mark Cycle" || title == "Concurrent Undo Cycle") {
      run().collector = Collector::kG1;
      run().concurrent_cycles.push_back({intern(title), {}, phase.duration_ms});
    } else if (run().collector == Collector::kShenandoah || title == "Concurrent reset" ||
               title == "Concurrent marking" || title == "Concurrent cleanup") {
      const std::size_t known = run().concurrent_cycles.size();
      shenandoah_.add(id, phase, end, *fragment_);
      if (known == 0) fragment_->first_cycle = id;
      if (run().concurrent_cycles.size() > known) fragment_->last_cycle = id;
    } else if (run().collector == Collector::kCms && title == "Concurrent Reset") {
      run().concurrent_cycles.push_back({"Concurrent Cycle", {}, close_cycle(id, end)});
      run().allocated_is_lower_bound = true;
    } else {
      return;
    }
    fragment_->complete(id);
  }

  void read_zgc_cycle(GcId id, const Phase& phase, std::optional<double> end) {
    run().collector = Collector::kZgc;
    run().generational |= phase.title != "Garbage Collection";
    fragment_->evident = true;
    const bool is_new = !cycles_.contains(id);
    Cycle& cycle = cycles_[id];
    cycle.cause = intern(Scanner(phase.remarks).parenthesized().value_or(""));
    if (!phase.heap) {  // It starts here, or was aborted.
      if (is_new) cycle.start_s = end;
      return;
    }
    const bool is_major = phase.title == "Major Collection";
    const bool overlaps = is_major && (cycle.sampled || fragment_->last_in_sequence > id);
    run().allocated_is_lower_bound |= run().generational;
    if (overlaps || !cycle.sampled) {
      sample_zgc(cycle, *phase.heap, end, overlaps ? Sample::Growth::kOverlap : Sample::Growth::kAllocation);
    }
    const std::string_view cause = cycle.cause;
    const std::optional<double> span = close_cycle(id, end);
    run().concurrent_cycles.push_back(
        {intern(phase.title), cause, phase.duration_ms ? phase.duration_ms : span});
    if (!is_major) fragment_->sequence(id);
    fragment_->complete(id);
  }

  void sample_zgc(Cycle& cycle, const Occupancy& heap, std::optional<double> end, Sample::Growth growth) {
    run().allocated_is_lower_bound |= !cycle.allocated;
    fragment_->samples.push_back(
        {{end, 0, heap.used}, growth, std::exchange(cycle.allocated, {}).value_or(0)});
  }

  /// Gives its duration.
  std::optional<double> close_cycle(GcId id, std::optional<double> end) {
    const std::optional<double> start = cycles_[id].start_s;
    cycles_.erase(id);
    return start && end ? std::optional(std::max(0.0, 1000 * (*end - *start))) : std::nullopt;
  }

  Fragment* fragment_;
  bool announced_ = false;
  bool decorated_ = false;
  Details details_;
  std::optional<GcId> last_pause_;
  std::map<GcId, Cycle> cycles_;
  ShenandoahCycles shenandoah_;
  ExitSummary exit_;
};

/// Finds the messages in lines, and gives each to the process that wrote it.
class UnifiedParser final : public Parser {
 public:
  explicit UnifiedParser(Fragments& fragments) : fragments_(fragments) {}

  bool read(std::string_view line) override {
    std::optional<DecoratedText> found = find_decorators(line);
    if (!found) return read_bare(line);
    bool sure = false;
    while (found) {  // A line that lost its end has the next one on it.
      const std::optional<DecoratedText> next = find_decorators(found->message);
      sure |= deliver(found->decorators, found->message.substr(0, next ? next->position : line.size()));
      found = next;
    }
    return sure;
  }

 private:
  bool read_bare(std::string_view line) {
    if (current_ != nullptr && current_->decorated()) return line.starts_with("GC(") && deliver({}, line);
    const std::size_t start = line.find("GC(");
    Scanner in(line.substr(std::min(start, line.size())));
    return deliver({}, take_id(in) ? line.substr(start) : line);
  }

  bool deliver(const Decorators& line, std::string_view message) {
    if (current_ == nullptr || (!line.pid.empty() && line.pid != current_->fragment().process)) {
      if (!line.pid.empty() && line.tags.empty() && !jvms_.contains(line.pid) &&
          !message.starts_with("GC(") && !announced_collector(message)) {
        return false;
      }
      switch_to(line.pid);
    }
    if (current_->is_ended_by(line, message)) {
      *current_ = Jvm(fragments_.start(Format::kUnified, current_->fragment().process));
    }
    return current_->read(line, message);
  }

  void switch_to(std::string_view pid) {
    auto found = jvms_.find(pid);
    if (found == jvms_.end()) found = jvms_.emplace(pid, Jvm(fragments_.start(Format::kUnified, pid))).first;
    current_ = &found->second;
  }

  Fragments& fragments_;
  std::map<std::string, Jvm, std::less<>> jvms_;  // By process id, since several may share an output.
  Jvm* current_ = nullptr;
};

}  // namespace

std::unique_ptr<Parser> unified_parser(Fragments& fragments) {
  return std::make_unique<UnifiedParser>(fragments);
}

}  // namespace heapwright::gclog
