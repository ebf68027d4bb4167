// GODEBUG=gctrace=1, since Go 1.5:
//   gc 2 @0.522s 4%: 0.16+117+0.041 ms clock, 0.33+0/59/55+0.082 ms cpu, 108->115->22 MB, 112 MB goal, 2 P

#include <array>
#include <utility>

#include "heapwright/gclog/parser.hpp"
#include "heapwright/gclog/scanner.hpp"

namespace heapwright::gclog {
namespace {

/// The wall times of a cycle. The world stops at its start and at its end.
struct Times {
  double first_ms = 0;
  double last_ms = 0;
  double total_ms = 0;
};

std::optional<Times> read_times(Scanner& in) {
  Times times;
  int count = 0;
  do {
    const auto ms = in.decimal();
    if (!ms) return std::nullopt;
    if (count++ == 0) times.first_ms = *ms;
    times.last_ms = *ms;
    times.total_ms += *ms;
  } while (in.take("+"));
  return count >= 3 && in.take("ms clock") ? std::optional(times) : std::nullopt;
}

/// The first of "assist/background/idle".
std::optional<double> read_assist(Scanner& in) {
  while (const auto ms = in.decimal()) {
    if (in.take("/")) return ms;
    if (!in.take("+")) break;
  }
  return std::nullopt;
}

/// Of "at the start->at the end of marking->marked", the last two.
std::optional<Change> read_heap(Scanner& in) {
  std::array<Bytes, 3> sizes{};
  for (Bytes& size : sizes) {
    const auto megabytes = in.integer();
    if (!megabytes) return std::nullopt;
    size = *megabytes * kMiB;
    in.take("->");
  }
  return in.take("MB") ? std::optional(Change{sizes[1], sizes[2]}) : std::nullopt;
}

class GoParser final : public Parser {
 public:
  explicit GoParser(Fragments& fragments) : fragments_(fragments) {}

  bool read(std::string_view line) override {
    periodic_ |= line == "GC forced";
    bool found = false;
    for (Scanner in(line); in.seek("gc ");) {
      const auto number = in.integer();
      if (!number || *number == 0 || !in.take("@")) continue;
      const auto start = in.decimal();
      if (!start || !in.take("s")) continue;
      // Up to the next record, which follows on the same line if this one was cut.
      read_cycle(*number - 1, *start, Scanner(in.rest().substr(0, in.rest().find('@'))));
      found = true;
    }
    return found;
  }

 private:
  void read_cycle(GcId id, double start_s, Scanner in) {
    const Stamp stamp{.uptime_s = start_s};
    if (fragment_ == nullptr || fragment_->goes_back(stamp) || id <= fragment_->greatest_id) {
      fragment_ = &fragments_.start(Format::kGo);
      fragment_->run.collector = Collector::kGo;
      fragment_->run.from_start = id == 0;
      fragment_->evident = true;
    }
    Run& run = fragment_->run;
    fragment_->see(stamp, id);
    const bool periodic = std::exchange(periodic_, false);
    const std::optional<Times> times = in.seek(":") ? read_times(in) : std::nullopt;
    if (!times) {
      ++run.unfinished;
      return;
    }
    const std::string_view cause = contains(in.rest(), "(forced)") ? "runtime.GC()"
                                   : periodic                      ? "Periodic"
                                                                   : "Heap Goal";
    const std::optional<double> end = shifted(start_s, times->total_ms);
    fragment_->add(
        {.name = "Sweep Termination", .cause = cause, .start_s = start_s, .duration_ms = times->first_ms});
    fragment_->add({.name = "Mark Termination",
                    .cause = cause,
                    .start_s = shifted(end, -times->last_ms),
                    .duration_ms = times->last_ms});
    run.concurrent_cycles.push_back({"Concurrent Cycle", cause, times->total_ms});
    fragment_->sequence(id);
    fragment_->complete(id);

    if (const auto assist = in.take(",") ? read_assist(in) : std::nullopt) fragment_->add_assist(*assist);
    if (const auto heap = in.seek("ms cpu,") ? read_heap(in) : std::nullopt) {
      fragment_->samples.push_back({{end, 0, *heap}});
    }
  }

  Fragments& fragments_;
  Fragment* fragment_ = nullptr;
  bool periodic_ = false;
};

}  // namespace

std::unique_ptr<Parser> go_parser(Fragments& fragments) { return std::make_unique<GoParser>(fragments); }

}  // namespace heapwright::gclog
