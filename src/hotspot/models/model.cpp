#include "heapwright/hotspot/models/model.hpp"

#include <algorithm>
#include <array>

namespace heapwright::hotspot {

constexpr unsigned kOldestAge = 15;

Model::Model(const Setup& setup)
    : workload_(setup.workload),
      config_(setup.config),
      costs_(setup.costs),
      trial_(setup.trial),
      states_(workload_.samples.size()) {
  result_.promoted_by_site.resize(workload_.catalog.sites.size());
  if (config_.archived > 0) clock_ = workload_.start_up;
  while (unborn_ < states_.size() && sample(unborn_).birth < clock_) ++unborn_;
}

Prediction Model::run() {
  bool running = true;
  for (SampleId id = unborn_; running && id < workload_.samples.size(); ++id) {
    const Sample& object = sample(id);
    if (!object.large) continue;
    running = advance_to(object.birth - std::min(object.birth, object.bytes));
    if (running && !allocate_large(id)) result_.outcome = Outcome::kOutOfMemory;
    running = goes_on();
    if (running) clock_ = std::max(clock_, object.birth);
  }
  if (running) advance_to(workload_.allocated);
  result_.allocated = clock_;
  return std::move(result_);
}

bool Model::advance_to(Bytes clock) {
  const std::vector<Bytes>& calls = workload_.explicit_collections;
  while (goes_on()) {
    const Bytes call = next_explicit_ < calls.size() ? calls[next_explicit_] : kNever;
    if (call <= clock_) {
      ++next_explicit_;
      if (!config_.disable_explicit_gc) collect_explicitly();
    } else if (clock_ >= clock) {
      return true;
    } else {
      const Bytes granted = allocate_small(std::min(clock, call) - clock_);
      if (granted == 0) result_.outcome = Outcome::kOutOfMemory;
      clock_ += granted;
    }
  }
  return false;
}

bool Model::goes_on() {
  const bool endless =
      result_.pause_total_ms > trial_.pause_limit_ms || result_.collections.size() > kMaxCollections;
  if (endless && result_.outcome == Outcome::kOk) result_.outcome = Outcome::kGaveUp;
  return result_.outcome == Outcome::kOk;
}

Model::Volume Model::volume(std::span<const SampleId> ids) const {
  Volume total;
  for (const SampleId id : ids) {
    total.objects += sample(id).objects;
    total.bytes += sample(id).bytes;
  }
  return total;
}

void Model::admit(Samples& ids) {
  for (; unborn_ < states_.size() && sample(unborn_).birth <= clock_; ++unborn_) {
    if (sample(unborn_).large) continue;
    move(unborn_, Place::kEden);
    ids.push_back(unborn_);
  }
}

/// Walks up the chain of keepers, and settles each link so that none is walked twice.
bool Model::is_kept(SampleId id) {
  chain_.clear();
  bool kept = true;
  for (SampleId link = id; !alive(link) && !states_[link].kept;) {
    chain_.push_back(link);
    link = sample(link).keeper;
    kept = link != kNoSample && place(link) != Place::kNowhere;
    if (!kept || place(link) == Place::kOld) break;
  }
  for (const SampleId link : chain_) {
    states_[link].kept = kept;
    if (!kept) move(link, Place::kNowhere);
  }
  return kept;
}

void Model::reap(Samples& ids) {
  std::erase_if(ids, [&](SampleId id) { return place(id) == Place::kNowhere || !is_kept(id); });
  for (const SampleId id : ids) states_[id].kept = false;
}

void Model::sweep(Samples& ids) {
  std::erase_if(ids, [&](SampleId id) {
    if (!alive(id)) move(id, Place::kNowhere);
    return !alive(id);
  });
}

bool Model::comes_early(SampleId id, double share) const {
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
  const std::uint32_t rank =
      static_cast<std::uint32_t>(id * (2 * result_.minor_collections + 1)) * kGoldenRatio;
  return rank < share * 0x1p32;
}

Model::Destinations Model::sort_survivors(const Samples& survivors, unsigned threshold, Bytes room) const {
  const auto may_stay = [&](SampleId id) { return states_[id].age < threshold; };
  Bytes wanted = 0;
  for (const SampleId id : survivors)
    wanted += may_stay(id) && sample(id).bytes <= room ? sample(id).bytes : 0;
  const double share = wanted > room ? static_cast<double>(room) / static_cast<double>(wanted) : 1;

  std::vector<bool> stays(survivors.size());
  for (const bool early : {true, false}) {
    for (std::size_t i = 0; i < survivors.size(); ++i) {
      const Bytes bytes = sample(survivors[i]).bytes;
      if (!may_stay(survivors[i]) || comes_early(survivors[i], share) != early) continue;
      stays[i] = bytes <= room && (early || bytes > 0);
      if (stays[i]) room -= bytes;
    }
    if (share == 1) break;
  }
  Destinations sorted;
  for (std::size_t i = 0; i < survivors.size(); ++i) {
    (stays[i] ? sorted.staying : sorted.tenured).push_back(survivors[i]);
    sorted.overflow |= !stays[i] && may_stay(survivors[i]) && !sample(survivors[i]).large;
  }
  return sorted;
}

void Model::copy_to_survivor(SampleId id) {
  move(id, Place::kSurvivor);
  if (states_[id].age < kOldestAge) ++states_[id].age;
}

void Model::promote(SampleId id) {
  if (place(id) == Place::kOld) return;
  move(id, Place::kOld);
  result_.promoted += sample(id).bytes;
  result_.promoted_by_site[raw(sample(id).site)] += sample(id).bytes;
}

unsigned Model::tenuring_threshold(const Samples& survivors, Bytes capacity) const {
  std::array<Bytes, kOldestAge + 1> by_age{};
  for (const SampleId id : survivors) by_age[states_[id].age] += sample(id).bytes;
  unsigned age = 1;
  for (Bytes total = 0; age <= kOldestAge; ++age) {
    total += by_age[age];
    if (total > capacity * config_.target_survivor_ratio / 100) break;
  }
  return config_.max_tenuring_threshold > kOldestAge ? config_.max_tenuring_threshold
                                                     : std::min(age, config_.max_tenuring_threshold);
}

double Model::mutator_ms() const {
  return share_at(workload_.pace, clock_) * workload_.mutator_ms * trial_.slowness;
}

double Model::full_pause_ms(const Volume& live, Bytes before) const {
  const Bytes garbage = before - std::min(before, live.bytes);
  return costs_.full.ms(live.objects, live.bytes) +
         static_cast<double>(garbage) * costs_.garbage_byte_ns / 1e6;
}

void Model::add_pause(double ms) {
  result_.pause_total_ms += ms;
  result_.pause_max_ms = std::max(result_.pause_max_ms, ms);
}

void Model::log(PauseKind kind, Bytes before, double pause_ms) {
  ++(kind == PauseKind::kFull ? result_.full_collections : result_.minor_collections);
  add_pause(pause_ms);
  result_.collections.push_back({kind, clock_, before, used(), capacity(), pause_ms});
}

}  // namespace heapwright::hotspot
