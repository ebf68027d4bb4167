// The logs of JDK 8 and earlier. An event is a pair of brackets with others inside it. HotSpot writes it in
// pieces, so it may span lines, and the concurrent threads' events may fall in the middle of it.

#include <algorithm>
#include <array>

#include "heapwright/gclog/hotspot_messages.hpp"
#include "heapwright/gclog/parser.hpp"

namespace heapwright::gclog {
namespace {

constexpr std::size_t kDeepest = 16;
constexpr std::size_t kDateLength = std::string_view("2024-01-01T10:00:00.100+0100").size();
constexpr std::string_view kDigits = "0123456789";

bool is_letter(char letter) { return (letter | ' ') >= 'a' && (letter | ' ') <= 'z'; }

/// The last word of `text` if it is a decimal, which is then taken off.
std::string_view take_last_number(std::string_view& text) {
  const std::size_t start = text.find_last_not_of("0123456789.,") + 1;
  const std::string_view number = text.substr(start);
  text.remove_suffix(number.size());
  return number;
}

/// Reads "DATE: UPTIME: #ID: " backwards from the end of `text`, where each part may be missing or doubled.
Stamp stamp_before(std::string_view text) {
  Stamp stamp;
  for (int part = 0; part < 6 && (text = trimmed(text)).ends_with(':'); ++part) {
    text.remove_suffix(1);
    const std::string_view tail = text.substr(text.size() - std::min(text.size(), kDateLength));
    if (Scanner in(tail); tail.size() == kDateLength && tail[4] == '-') {
      if (const auto date = in.date_s(); date && in.rest().empty()) {
        stamp.date_s = date;
        break;
      }
    }
    const std::string_view number = take_last_number(text);
    if (text.ends_with('#')) {
      text.remove_suffix(1);
    } else if (number.size() > 4 && number.find_first_not_of(kDigits) == number.size() - 4 &&
               number.find_last_not_of(kDigits) == number.size() - 4 && !text.ends_with('+') &&
               !text.ends_with('-')) {  // Else two threads' stamps ran together.
      if (!stamp.uptime_s) stamp.uptime_s = Scanner(number).decimal();
    }
  }
  return stamp;
}

/// The duration in ", 0.0120000 secs" at the end of `text`.
std::optional<double> duration_before(std::string_view text) {
  if (!text.ends_with(" secs")) return std::nullopt;
  std::string_view head = text.substr(0, text.size() - 5);
  take_last_number(head);
  return Scanner(text.substr(head.size())).duration_ms();
}

enum class Bracket : std::uint8_t {
  kPause,
  kYoung,
  kOld,
  kStep,   ///< Part of a pause, which may span lines.
  kOther,  ///< Perhaps the program's, so it is forgotten at the end of its line.
};

struct Label {
  std::string_view text;
  Bracket bracket;
  std::optional<Collector> collector;
};

constexpr std::array<Label, 19> kLabels{{
    {"DefNew", Bracket::kYoung, Collector::kSerial},
    {"ParNew", Bracket::kYoung, Collector::kCms},
    {"ASParNew", Bracket::kYoung, Collector::kCms},
    {"PSYoungGen", Bracket::kYoung, Collector::kParallel},
    {"Tenured", Bracket::kOld, Collector::kSerial},
    {"ParOldGen", Bracket::kOld, Collector::kParallel},
    {"PSOldGen", Bracket::kOld, Collector::kParallel},
    {"CMS Perm", Bracket::kOther},
    {"CMS", Bracket::kOld, Collector::kCms},
    {"ASCMS", Bracket::kOld, Collector::kCms},
    {"1 CMS-", Bracket::kOther, Collector::kCms},
    {"Rescan", Bracket::kStep},
    {"weak refs processing", Bracket::kStep},
    {"class unloading", Bracket::kStep},
    {"GC ref-proc", Bracket::kStep},
    {"Finalize Marking", Bracket::kStep},
    {"Unloading", Bracket::kStep},
    {"Class Histogram", Bracket::kStep},
    {"Heap Dump", Bracket::kStep},
}};

/// A pause whose closing bracket is still to come.
struct OpenPause {
  Pause pause;
  bool starts_cycle = false;
  bool encloses = false;  ///< The last pause ran inside it.
};

class Jdk8Parser final : public Parser {
 public:
  explicit Jdk8Parser(Fragments& fragments)
      : fragments_(fragments), fragment_(&fragments.start(Format::kJdk8)) {}

  bool read(std::string_view line) override {
    if (read_banner(line) || exit_.read(line, run()) || shenandoah_.read(line, *fragment_)) return true;
    std::size_t from = 0;
    for (std::size_t at = 0; at <= line.size(); ++at) {
      if (at < line.size() && line[at] != '[' && line[at] != ']') continue;
      const std::string_view text = line.substr(from, at - from);
      read_text(text);
      if (at == line.size()) break;
      line[at] == '[' ? open(text, line.substr(at + 1)) : close(text);
      from = at + 1;
    }
    while (!brackets_.empty() && brackets_.back() == Bracket::kOther) brackets_.pop_back();
    return false;
  }

  void end_file() override { abandon(); }

 private:
  [[nodiscard]] Run& run() const { return fragment_->run; }

  void abandon() {
    run().unfinished += pauses_.size();
    fragment_->evident |= !pauses_.empty() && fragment_->axis != nullptr;
    pauses_.clear();
    brackets_.clear();
  }

  void restart() {
    abandon();
    fragment_ = &fragments_.start(Format::kJdk8);
    shenandoah_ = {};
    cycle_start_.reset();
    has_flags_ = false;
  }

  std::optional<double> see(const Stamp& stamp, double duration_ms = 0) {
    if (fragment_->goes_back(stamp)) restart();
    rotated_ = false;
    return fragment_->see(stamp, {}, duration_ms);
  }

  bool read_banner(std::string_view line) {
    if (contains(line, "GC log file created")) return rotated_ = fragment_->evident = true;
    Scanner in(line);
    const bool is_version = in.seek(" VM (") && in.seek(" JRE (");
    if (!is_version && !in.seek("CommandLine flags:")) return false;
    if (!rotated_) {
      if (fragment_->has_collections() || has_flags_ || (is_version && run().version)) restart();
      run().from_start = true;
    }
    fragment_->evident = true;
    if (is_version) {
      run().version = intern(in.until(")"));
    } else {
      read_flags(in.rest());
    }
    return true;
  }

  void read_flags(std::string_view flags) {
    constexpr std::array<std::pair<std::string_view, Collector>, 6> kFlags{{
        {"+UseSerialGC", Collector::kSerial},
        {"+UseParallelGC", Collector::kParallel},
        {"+UseParallelOldGC", Collector::kParallel},
        {"+UseConcMarkSweepGC", Collector::kCms},
        {"+UseG1GC", Collector::kG1},
        {"+UseShenandoahGC", Collector::kShenandoah},
    }};
    has_flags_ = true;
    for (const auto& [flag, collector] : kFlags) {
      if (contains(flags, flag)) run().collector = collector;
    }
    const auto size = [flags](std::string_view flag) {
      Scanner in(flags);
      return in.seek(flag) ? in.integer() : std::nullopt;
    };
    run().initial_heap = size(":InitialHeapSize=");
    run().max_heap = size(":MaxHeapSize=");
    run().region_size = size(":G1HeapRegionSize=");
  }

  /// What lies between two brackets.
  void read_text(std::string_view text) {
    if (const std::size_t at = text.find("Total time for which"); at != std::string_view::npos) {
      if (const auto safepoint = read_safepoint(text.substr(at))) {
        if (pauses_.empty()) see(stamp_before(text.substr(0, at)));
        run().safepoints += *safepoint;
      }
      return;
    }
    if (pauses_.empty()) return;
    Pause& pause = pauses_.back().pause;
    const Bracket inside = brackets_.back();
    if (inside == Bracket::kOther || inside == Bracket::kStep) return;
    if (contains(text, "(promotion failed") || contains(text, "(to-space ")) pause.evacuation_failed = true;
    if (contains(text, "(concurrent mode failure)")) pause.cause = "Concurrent Mode Failure";
    if (inside == Bracket::kPause && contains(text, "(initial-mark)")) pauses_.back().starts_cycle = true;

    const std::size_t arrow = text.find("->");
    if (arrow == std::string_view::npos) return;
    const auto occupancy = Scanner(text.substr(text.find_last_of(" :", arrow) + 1)).occupancy();
    if (!occupancy) return;
    if (inside == Bracket::kPause) {
      pause.heap = occupancy->used;
      pause.capacity = occupancy->capacity;
    } else {
      (inside == Bracket::kYoung ? pause.spaces.young : pause.spaces.old) = occupancy->used;
    }
  }

  void open(std::string_view before, std::string_view text) {
    if (text.starts_with("0x")) return;  // A range of addresses, which a parenthesis closes.
    Bracket bracket = Bracket::kOther;
    const std::string_view head = text.substr(0, text.find_first_of("[]"));
    if (head.starts_with("GC concurrent-") || head.starts_with("CMS-concurrent-")) {
      read_concurrent(stamp_before(before), head);
    } else if (head.starts_with("Pause ") || head.starts_with("Concurrent ")) {
      read_shenandoah(stamp_before(before), head);
    } else if (head.starts_with("Eden:")) {
      read_g1_sizes(head);
    } else if (open_pause(before, head, text.substr(head.size()).starts_with(']'))) {
      bracket = Bracket::kPause;
    } else if (!pauses_.empty()) {
      bracket = open_step(head);
    }
    if (!pauses_.empty()) brackets_.push_back(bracket);
    if (brackets_.size() > kDeepest) abandon();
  }

  bool open_pause(std::string_view before, std::string_view head, bool closes) {
    Scanner in(head);
    Pause pause{.kind = PauseKind::kYoung};
    bool is_g1 = false;
    if (in.take("Full GC")) {
      pause.kind = PauseKind::kFull;
    } else if (in.take("GC") || (pauses_.empty() && contains(head, "->") && in.take("ParNew"))) {
      if (in.take("remark")) pause.kind = PauseKind::kRemark;
      if (in.take("cleanup")) pause.kind = PauseKind::kCleanup;
      is_g1 = pause.kind != PauseKind::kYoung || in.take("pause");
    } else {
      return false;
    }
    // Not the program's "[GC]" or "[GC monitor]", nor G1's "[GC Worker Start".
    const std::string_view rest = trimmed(in.rest());
    if (closes && !contains(rest, "secs")) return false;
    const bool goes_on = rest.starts_with("Before GC") || rest.starts_with("AdaptiveSize");
    if (!rest.empty() && is_letter(rest[0]) && !goes_on) return false;

    while (const auto remark = in.parenthesized()) {
      if (*remark == "mixed" || *remark == "partial") {
        pause.kind = PauseKind::kMixed;
      } else if (*remark != "young" && *remark != "initial-mark" && !remark->starts_with("to-space")) {
        pause.cause = *remark == "System" ? "System.gc()" : intern(*remark);
      }
    }
    pause.evacuation_failed = in.take("--");
    // CMS may scavenge as part of its remark. Any other pause that is still open was cut short.
    const bool is_inner = pauses_.size() == 1 && pauses_[0].pause.kind == PauseKind::kRemark &&
                          !pauses_[0].encloses && run().collector == Collector::kCms;
    if (!is_inner) abandon();
    pause.start_s = see(stamp_before(before));
    if (pause.cause.starts_with("CMS ")) run().collector = Collector::kCms;
    if (pause.cause == "CMS Final Remark" && pauses_.empty()) pause.kind = PauseKind::kRemark;
    if (pause.cause == "CMS Initial Mark") pause.kind = PauseKind::kOther;
    if (pause.cause == "Ergonomics") run().collector = Collector::kParallel;
    if (is_g1) run().collector = Collector::kG1;
    pauses_.push_back({pause, pause.kind == PauseKind::kOther});
    exit_.close();
    return true;
  }

  Bracket open_step(std::string_view head) {
    OpenPause& open = pauses_.back();
    if (head.starts_with("YG occupancy") || head.starts_with("1 CMS-remark")) {
      open.pause.kind = PauseKind::kRemark;
      run().collector = Collector::kCms;
    } else if (head.starts_with("1 CMS-initial-mark")) {
      open.pause.kind = PauseKind::kOther;
      open.starts_cycle = true;
    }
    const auto label =
        std::ranges::find_if(kLabels, [head](const Label& one) { return head.starts_with(one.text); });
    if (label == kLabels.end()) return Bracket::kOther;
    // CMS can have Serial's young generation.
    if (label->collector && run().collector != Collector::kCms) run().collector = label->collector;
    // A young collection that could not go ahead goes on to the old generation under its own name.
    if (label->bracket == Bracket::kOld) open.pause.kind = PauseKind::kFull;
    return label->bracket;
  }

  void close(std::string_view before) {
    if (brackets_.empty()) return;
    const std::optional<double> duration = duration_before(before);
    const Bracket bracket = brackets_.back();
    // These end with a duration, so any other bracket is a stray.
    if (!duration && bracket == Bracket::kPause) return;
    brackets_.pop_back();
    if (bracket != Bracket::kPause) return;
    OpenPause done = pauses_.back();
    pauses_.pop_back();
    done.pause.duration_ms = *duration;
    finish(done);
    if (!pauses_.empty()) pauses_.back().encloses = true;
  }

  void finish(OpenPause& done) {
    Pause& pause = done.pause;
    // Without causes and details, the pauses of CMS differ from collections only by having one size.
    const bool is_mark = pause.kind == PauseKind::kYoung && !pause.heap && !pause.spaces.young &&
                         pause.cause.empty() && run().collector != Collector::kG1;
    if (is_mark) pause.kind = PauseKind::kOther;
    constexpr std::array kNames{"Young", "Mixed", "Full", "Remark", "Cleanup", "Initial Mark"};
    pause.name = is_mark ? "Mark" : kNames.at(static_cast<std::size_t>(pause.kind));
    if (done.starts_cycle && pause.kind == PauseKind::kYoung) pause.name = "Young (Initial Mark)";
    derive_old(pause);
    if (done.encloses) run().pauses.back().nested = true;
    run().cycle_count +=
        static_cast<unsigned>(pause.is_collection()) + static_cast<unsigned>(done.starts_cycle);
    fragment_->add(pause);
    if (done.starts_cycle) cycle_start_ = pause.start_s;
    if (pause.kind == PauseKind::kCleanup) end_cycle(shifted(pause.start_s, pause.duration_ms));
  }

  static void derive_old(Pause& pause) {
    const std::optional<Change>& young = pause.spaces.young;
    if (pause.kind == PauseKind::kFull || pause.spaces.old || !young || !pause.heap) return;
    if (young->before > pause.heap->before || young->after > pause.heap->after) return;
    pause.spaces.old = Change{pause.heap->before - young->before, pause.heap->after - young->after};
  }

  /// With -XX:+PrintGCDetails, they follow the pause.
  void read_g1_sizes(std::string_view text) {
    Scanner in(text);
    const auto after = [&in](std::string_view label) {
      in.take(label);
      return in.occupancy();
    };
    const auto eden = after("Eden:");
    const auto survivor = after("Survivors:");
    const auto heap = after("Heap:");
    if (!eden || !survivor || !heap || run().pauses.empty() || !pauses_.empty()) return;
    Pause pause = run().pauses.back();
    if (pause.spaces.eden || !pause.is_collection()) return;  // They are those of a pause that was cut.
    run().collector = Collector::kG1;
    run().pauses.pop_back();
    if (pause.heap) fragment_->samples.pop_back();
    pause.heap = heap->used;
    pause.capacity = heap->capacity;
    pause.spaces = {
        Change{eden->used.before + survivor->used.before, eden->used.after + survivor->used.after},
        eden->used, survivor->used};
    derive_old(pause);
    fragment_->add(pause);
  }

  void read_concurrent(const Stamp& stamp, std::string_view text) {
    const bool is_cms = text.starts_with("CMS");
    run().collector = is_cms ? Collector::kCms : Collector::kG1;
    run().allocated_is_lower_bound |= is_cms;
    fragment_->evident = true;
    // Not `see`, since the stamp may be from before the pause that held this thread up.
    const std::optional<double> time = fragment_->see(stamp);
    if (text.starts_with("CMS-concurrent-reset:")) end_cycle(time);
  }

  void end_cycle(std::optional<double> end) {
    ConcurrentCycle cycle{"Concurrent Cycle"};
    if (cycle_start_ && end) cycle.duration_ms = std::max(0.0, 1000 * (*end - *cycle_start_));
    run().concurrent_cycles.push_back(cycle);
    cycle_start_.reset();
  }

  void read_shenandoah(const Stamp& stamp, std::string_view text) {
    const Phase phase{Scanner(text)};
    const bool is_pause = phase.title.starts_with("Pause ");
    if (!text.ends_with(" ms") || !phase.duration_ms || !contains(text, ", ")) {
      shenandoah_stamps_ends_ |= text.ends_with(", start");
      return;
    }
    // Without details a phase has one line, which is stamped as it starts.
    const double duration = *phase.duration_ms;
    const auto end = shenandoah_stamps_ends_ ? see(stamp, duration) : shifted(see(stamp), duration);
    run().collector = Collector::kShenandoah;
    run().end_s = std::max(run().end_s, end);
    exit_.close();
    // A cycle begins with a reset, or in early releases with marking.
    const bool is_reset = phase.title == "Concurrent reset";
    const bool is_init_mark = phase.title == "Pause Init Mark";
    if (is_reset || (is_init_mark && !after_reset_)) ++shenandoah_id_;
    after_reset_ = is_reset;
    if (!is_pause) return shenandoah_.add(shenandoah_id_, phase, end, *fragment_);
    Pause pause = pause_of(phase, end);
    if (pause.is_collection()) ++shenandoah_id_;
    if (pause.cause.empty()) pause.cause = shenandoah_.cause(shenandoah_id_);
    if (is_init_mark || pause.is_collection()) ++run().cycle_count;
    fragment_->add(pause);
  }

  Fragments& fragments_;
  Fragment* fragment_;
  bool rotated_ = false;  // So the banner that comes next is no new process's.
  bool has_flags_ = false;
  std::vector<Bracket> brackets_;  // From the outermost open pause inwards.
  std::vector<OpenPause> pauses_;
  std::optional<double> cycle_start_;
  ExitSummary exit_;
  ShenandoahCycles shenandoah_;
  GcId shenandoah_id_ = 0;
  bool after_reset_ = false;
  bool shenandoah_stamps_ends_ = false;
};

}  // namespace

std::unique_ptr<Parser> jdk8_parser(Fragments& fragments) { return std::make_unique<Jdk8Parser>(fragments); }

}  // namespace heapwright::gclog
