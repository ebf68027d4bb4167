#include "heapwright/heap/summary.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <string_view>
#include <tuple>

#include "heapwright/base/error.hpp"
#include "heapwright/heap/live_objects.hpp"

namespace heapwright::heap {
namespace {

using trace::Event;
using trace::Op;

constexpr Bytes kMaxClock = Bytes{1} << 62;

std::unique_ptr<trace::Source> open_with_deaths(const trace::Opener& open, trace::Parts parts) {
  auto source = open(parts | trace::kDeaths);
  if (!source->header().has(trace::kHasLifetimes)) fail("the trace does not say when its objects die");
  return source;
}

void advance(Bytes& clock, const Event& allocation, const trace::Source& source) {
  clock += allocation.size();
  if (clock > kMaxClock) source.reject(allocation, "the trace allocates more than the limit of 4 EB");
}

/// Keeps the highest moment of each span of the clock, and doubles the span whenever there are too many.
class Timeline {
 public:
  void add(const Moment& moment) {
    while (moment.clock >> shift_ >= Summary::kMaxTimeline) widen();
    keep(moment);
  }

  std::vector<Moment> take() { return std::move(moments_); }

 private:
  void keep(const Moment& moment) {
    if (moments_.empty() || moments_.back().clock >> shift_ != moment.clock >> shift_) {
      moments_.push_back(moment);
    } else if (moment.live_bytes > moments_.back().live_bytes) {
      moments_.back() = moment;
    }
  }

  [[gnu::noinline]] void widen() {
    ++shift_;
    for (const Moment& moment : std::exchange(moments_, {})) keep(moment);
  }

  unsigned shift_ = 0;
  std::vector<Moment> moments_;
};

/// A site's running totals. Copying every site's at each new peak would be quadratic while the heap grows, so
/// a site notes what it had at a peak only when it first changes after it.
struct Tally {
  Volume allocated;
  Volume live;
  Volume live_at_peak;
  std::uint64_t noted_peak = 0;

  void note(std::uint64_t peak_number) {
    if (noted_peak == peak_number) return;
    noted_peak = peak_number;
    live_at_peak = live;
  }
};

std::string class_name(const trace::Class& type) {
  return type.name.empty() ? std::string(kUnknownClass) : type.name;
}

/// The values of `merged`, by falling `bytes` and then by key.
template <typename Key, typename Entry, typename BytesOf>
std::vector<Entry> ranked(std::map<Key, Entry> merged, BytesOf bytes) {
  std::vector<Entry> entries;
  entries.reserve(merged.size());
  for (auto& [key, entry] : merged) entries.push_back(std::move(entry));
  std::ranges::stable_sort(entries, std::greater(), bytes);
  return entries;
}

using Place = std::tuple<std::string_view, std::string_view, std::uint32_t>;

Place place_of(const trace::Frame& frame) { return {frame.method, frame.file, frame.line}; }

constexpr auto kAllocatedBytes = [](const auto& entry) { return entry.usage.allocated.bytes; };

std::vector<LineUsage> lines_of(const std::vector<SiteUsage>& sites) {
  std::map<Place, LineUsage> lines;
  std::map<std::pair<Place, std::string_view>, Bytes> class_bytes;
  for (const SiteUsage& site : sites) {
    const Place place = place_of(site.application_frame);
    LineUsage& line = lines.try_emplace(place, LineUsage{site.application_frame}).first->second;
    line.usage += site.usage;
    const Bytes bytes = class_bytes[{place, site.class_name}] += site.usage.allocated.bytes;
    if (bytes > line.main_class_bytes) {
      line.main_class = site.class_name;
      line.main_class_bytes = bytes;
    }
  }
  return ranked(std::move(lines), kAllocatedBytes);
}

class Summarizer {
 public:
  explicit Summarizer(trace::Source& source) : source_(source) {}

  Summary run(const Progress& progress, bool lists_threads) {
    trace::for_each_event(source_, progress, [this](const Event& event) {
      if (event.op == Op::kAllocate) {
        allocate(event);
      } else if (event.op == Op::kDeath) {
        bury(event);
      } else if (event.op == Op::kTime) {
        mark_time(event);
      }
    });
    summary_.header = source_.header();
    summary_.ending = source_.ending();
    summary_.events = source_.event_count();
    summary_.timeline = timeline_.take();
    summary_.lifetimes.assign(ages_.begin(), ages_.end());
    while (!summary_.lifetimes.empty() && summary_.lifetimes.back().objects == 0) {
      summary_.lifetimes.pop_back();
    }
    merge_sites();
    count_threads();
    if (lists_threads) merge_threads();
    return std::move(summary_);
  }

 private:
  struct Object {
    Bytes birth = 0;
    Bytes size = 0;
    SiteId site{};
  };

  void allocate(const Event& event) {
    advance(now_.clock, event, source_);
    now_.live_bytes += event.size();
    objects_.add(event, {now_.clock, event.size(), event.site()});
    timeline_.add(now_);

    if (raw(event.site()) >= sites_.size()) sites_.resize(source_.catalog().sites.size());
    if (raw(event.thread) >= threads_.size()) threads_.resize(source_.catalog().threads.size());
    const Volume object{1, event.size()};
    threads_[raw(event.thread)] += object;
    Tally& site = sites_[raw(event.site())];
    site.note(peak_number_);
    site.allocated += object;
    site.live += object;
    if (now_.live_bytes > summary_.peak.live_bytes) {
      summary_.peak = now_;
      ++peak_number_;
    }
  }

  void bury(const Event& event) {
    const Object dead = objects_.remove(event, source_);
    const Volume object{1, dead.size};
    now_.live_bytes -= dead.size;
    ages_[std::bit_width(now_.clock - dead.birth)] += object;
    Tally& site = sites_[raw(dead.site)];
    site.note(peak_number_);
    site.live -= object;
  }

  void mark_time(const Event& event) {
    // Threads read the time a little before their marks take a place in the order.
    now_.time = std::max(now_.time, std::chrono::microseconds(static_cast<std::int64_t>(event.value)));
    summary_.duration = now_.time;
  }

  void merge_sites() {
    const trace::Catalog& catalog = source_.catalog();
    const auto place = [&](FrameId id) { return place_of(catalog.frames[id]); };
    const auto alone = [&](FrameId id) {
      trace::Frame frame = catalog.frames[id];
      frame.caller = FrameId::kNone;
      return frame;
    };
    std::map<std::string, ClassUsage> classes;
    std::map<std::tuple<std::string, Place, Place>, SiteUsage> sites;
    for (std::uint32_t id = 0; id < sites_.size(); ++id) {
      Tally& tally = sites_[id];
      if (tally.allocated.objects == 0) continue;
      tally.note(peak_number_);
      const Usage usage{tally.allocated, tally.live_at_peak, tally.live};
      const auto& [type, frame, application_frame] = catalog.sites[SiteId{id}];
      const std::string name = class_name(catalog.classes[type]);
      summary_.total += usage;
      classes.try_emplace(name, ClassUsage{name}).first->second.usage += usage;
      const SiteUsage site{name, alone(frame), alone(application_frame)};
      sites.try_emplace({name, place(frame), place(application_frame)}, site).first->second.usage += usage;
    }
    summary_.classes = ranked(std::move(classes), kAllocatedBytes);
    summary_.sites = ranked(std::move(sites), kAllocatedBytes);
    summary_.lines = lines_of(summary_.sites);
  }

  void count_threads() {
    const auto& known = source_.catalog().threads;
    summary_.thread_count = known.size() - 1;
    for (std::uint32_t id = 0; id < known.size(); ++id) {
      if (known[ThreadId{id}].is_virtual) ++summary_.virtual_thread_count;
    }
  }

  void merge_threads() {
    std::map<std::string_view, ThreadUsage> threads;
    for (std::uint32_t id = 0; id < threads_.size(); ++id) {
      if (threads_[id].objects == 0) continue;
      const trace::Thread& thread = source_.catalog().threads[ThreadId{id}];
      std::string_view name = thread.name;
      if (name.empty()) name = id == 0 ? "(no thread)" : thread.is_virtual ? "(virtual)" : "(unnamed)";
      ThreadUsage& merged = threads[name];
      merged.name = name;
      ++merged.threads;
      merged.allocated += threads_[id];
    }
    summary_.threads = ranked(std::move(threads), [](const auto& entry) { return entry.allocated.bytes; });
  }

  trace::Source& source_;
  Summary summary_;
  Moment now_;
  std::uint64_t peak_number_ = 0;
  LiveObjects<Object> objects_;
  Timeline timeline_;
  std::array<Volume, 64> ages_{};
  std::vector<Tally> sites_;
  std::vector<Volume> threads_;
};

}  // namespace

Summary summarize(const trace::Opener& open, const Progress& progress) {
  const auto source = open_with_deaths(open, trace::kMarks);
  return Summarizer(*source).run(progress, /*lists_threads=*/true);
}

Summary summarize_without_threads(const trace::Opener& open, const Progress& progress) {
  const auto source = open_with_deaths(open, trace::kMarks);
  return Summarizer(*source).run(progress, /*lists_threads=*/false);
}

Bytes peak_live_bytes(const trace::Opener& open, const Progress& progress) {
  const auto source = open_with_deaths(open, trace::kAllocations);
  LiveObjects<Bytes> sizes;
  Bytes clock = 0;
  Bytes dead = 0;
  Bytes peak = 0;
  trace::for_each_event(*source, progress, [&](const Event& event) {
    if (event.op == Op::kAllocate) {
      advance(clock, event, *source);
      sizes.add(event, event.size());
      peak = std::max(peak, clock - dead);
    } else if (event.op == Op::kDeath) {
      dead += sizes.remove(event, *source);
    }
  });
  return peak;
}

}  // namespace heapwright::heap
