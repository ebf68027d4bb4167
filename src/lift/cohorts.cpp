#include "heapwright/lift/cohorts.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>

#include "heapwright/base/id_map.hpp"
#include "heapwright/lift/origins.hpp"

namespace heapwright::lift {
namespace {

/// An object of at least this part of the peak live size keeps its exact size.
constexpr Bytes kLargeShare = 500;

class CohortCounter {
 public:
  CohortCounter(const trace::Source& source, const heap::Summary& summary, std::uint32_t epochs,
                const Options& options)
      : source_(source),
        options_(options),
        span_(summary.total.allocated.bytes / epochs + 1),
        shift_(span_ - 1 - summary.peak.clock % span_),
        large_(std::max<Bytes>(summary.peak.live_bytes / kLargeShare, kKiB)) {
    found_.epochs = epoch_at(summary.total.allocated.bytes) + 1;
  }

  void take(const trace::Event& event) {
    if (event.op == trace::Op::kAllocate) {
      clock_ += event.size();
      newest_ = raw(event.object);
      live_.insert(newest_, {clock_, event.size(), event.site(), event.count});
    } else {
      dying_.push_back(raw(event.object));
      return;
    }
    // A death comes before the allocation at which it is judged.
    for (const std::uint64_t object : dying_) bury(object, epoch_at(clock_), clock_ - event.size());
    dying_.clear();
  }

  Cohorts finish() {
    for (const std::uint64_t object : dying_) bury(object, found_.epochs, clock_);
    for (std::uint64_t object = 1; object <= newest_; ++object) {
      if (live_.get(object).birth != 0) bury(object, found_.epochs + 1, clock_);
    }
    for (const auto& [key, objects] : counts_) {
      found_.cohorts.push_back({static_cast<std::uint32_t>(key >> 32), static_cast<std::uint16_t>(key >> 16),
                                static_cast<std::uint16_t>(key), objects});
    }
    std::sort(found_.cohorts.begin(), found_.cohorts.end());
    found_.catalog = source_.catalog();
    return std::move(found_);
  }

 private:
  using Fate = Cohorts::Fate;

  struct Object {
    Bytes birth = 0;
    Bytes size = 0;
    SiteId site{};
    std::uint32_t count = 0;
  };

  [[nodiscard]] std::uint32_t epoch_at(Bytes clock) const {
    return static_cast<std::uint32_t>((clock + shift_) / span_);
  }

  bool is_marked_site(SiteId site) {
    while (marks_.size() <= raw(site)) {
      marks_.push_back(
          is_marked(source_.catalog(), SiteId{static_cast<std::uint32_t>(marks_.size())}, options_));
    }
    return marks_[raw(site)];
  }

  std::uint32_t kind_of(const Object& object, Fate fate) {
    const ClassId type = source_.catalog().sites[object.site].type;
    // Arrays go by half octaves.
    Bytes size = object.size;
    if (source_.catalog().classes[type].kind != trace::ClassKind::kInstance && size < large_) {
      size &= ~(std::max<Bytes>(std::bit_floor(size) / 2, 1) - 1);
    }
    const bool is_marked = is_marked_site(object.site);
    const std::pair key(raw(type), (size * 4 + raw(fate)) * 2 + (is_marked ? 1 : 0));
    const auto [entry, is_new] = kinds_.try_emplace(key, found_.kinds.size());
    if (is_new) {
      found_.kinds.push_back(
          {trace::Event::allocate({}, {}, object.site, object.size, object.count), fate, is_marked});
    }
    return entry->second;
  }

  void bury(std::uint64_t id, std::uint32_t death, Bytes clock) {
    const Object object = live_.get(id);
    live_.erase(id);
    const std::uint32_t birth = epoch_at(object.birth);
    const Fate fate = death > found_.epochs ? Fate::kImmortal : death == birth ? Fate::kBrief : Fate::kMortal;
    const std::uint32_t number = kind_of(object, fate);
    Cohorts::Kind& kind = found_.kinds[number];
    kind.volume += {1, object.size};
    kind.total_length += object.count;
    ++kind.ages[std::min<std::size_t>(std::bit_width(clock - object.birth), kind.ages.size() - 1)];
    ++counts_[std::uint64_t{number} << 32 | birth << 16 | death];
  }

  const trace::Source& source_;
  const Options& options_;
  Bytes span_;
  Bytes shift_;
  Bytes large_;
  Bytes clock_ = 0;
  std::uint64_t newest_ = 0;
  IdMap<Object> live_;
  std::vector<std::uint64_t> dying_;
  std::vector<bool> marks_;
  boost::unordered_flat_map<std::pair<std::uint32_t, Bytes>, std::uint32_t> kinds_;
  boost::unordered_flat_map<std::uint64_t, std::uint64_t> counts_;
  Cohorts found_;
};

}  // namespace

Cohorts count_cohorts(const trace::Opener& open, const heap::Summary& summary, std::uint32_t epochs,
                      const Options& options, const Progress& progress) {
  const auto source = open(trace::kAllocations | trace::kDeaths);
  CohortCounter counter(*source, summary, epochs, options);
  for_each_event(*source, progress, [&](const trace::Event& event) { counter.take(event); });
  return counter.finish();
}

}  // namespace heapwright::lift
