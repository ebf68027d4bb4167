#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "heapwright/base/units.hpp"

namespace heapwright::sim {

/// What a collector did, counted exactly.
struct Work {
  std::uint64_t roots_scanned = 0;
  std::uint64_t slots_scanned = 0;
  std::uint64_t cards_scanned = 0;
  std::uint64_t objects_marked = 0;  ///< Reached by a trace, whether then copied or not.
  Bytes bytes_marked = 0;
  std::uint64_t objects_copied = 0;
  Bytes bytes_copied = 0;
  std::uint64_t objects_promoted = 0;  ///< To the old generation, or from a thread's own to shared.
  Bytes bytes_promoted = 0;
  std::uint64_t objects_swept = 0;  ///< Visited one by one to reclaim memory. Evacuation visits none.
  std::uint64_t objects_freed = 0;
  Bytes bytes_freed = 0;
  std::uint64_t barrier_checks = 0;  ///< Times that a barrier ran.
  std::uint64_t barrier_hits = 0;    ///< Times that it had something to record.
  /// To objects that were marked already. Only a trace that follows access graphs makes any.
  std::uint64_t repeated_visits = 0;

  bool operator==(const Work&) const = default;
};

struct WorkCounter {
  std::string_view name;
  std::uint64_t Work::*member;
};

/// Every member of `Work`, under its name in JSON and CSV.
inline constexpr std::array kWorkCounters{
    WorkCounter{"roots_scanned", &Work::roots_scanned},
    WorkCounter{"slots_scanned", &Work::slots_scanned},
    WorkCounter{"cards_scanned", &Work::cards_scanned},
    WorkCounter{"objects_marked", &Work::objects_marked},
    WorkCounter{"bytes_marked", &Work::bytes_marked},
    WorkCounter{"objects_copied", &Work::objects_copied},
    WorkCounter{"bytes_copied", &Work::bytes_copied},
    WorkCounter{"objects_promoted", &Work::objects_promoted},
    WorkCounter{"bytes_promoted", &Work::bytes_promoted},
    WorkCounter{"objects_swept", &Work::objects_swept},
    WorkCounter{"objects_freed", &Work::objects_freed},
    WorkCounter{"bytes_freed", &Work::bytes_freed},
    WorkCounter{"barrier_checks", &Work::barrier_checks},
    WorkCounter{"barrier_hits", &Work::barrier_hits},
    WorkCounter{"repeated_visits", &Work::repeated_visits},
};

inline Work operator+(Work work, const Work& more) {
  for (const WorkCounter& counter : kWorkCounters) work.*counter.member += more.*counter.member;
  return work;
}

inline Work operator-(Work later, const Work& earlier) {
  for (const WorkCounter& counter : kWorkCounters) later.*counter.member -= earlier.*counter.member;
  return later;
}

/// Turns work into time on one collector thread, in nanoseconds for each unit. The defaults are round figures
/// of a plausible size, for comparing collectors. They are calibrated against no machine.
struct CostModel {
  double pause = 50'000;  ///< Stopping and restarting the program.
  double root = 5;
  double slot = 2;
  double card = 50;
  double mark = 20;
  double copy = 10;
  double copy_byte = 0.25;
  double sweep = 5;
  double barrier_check = 0.5;
  double barrier_hit = 5;

  /// All of `work` but its barriers.
  [[nodiscard]] double collector_ms(const Work& work) const {
    return ms(root, work.roots_scanned) + ms(slot, work.slots_scanned) + ms(card, work.cards_scanned) +
           ms(mark, work.objects_marked + work.repeated_visits) + ms(copy, work.objects_copied) +
           ms(copy_byte, work.bytes_copied) + ms(sweep, work.objects_swept);
  }
  [[nodiscard]] double pause_ms(const Work& work) const { return ms(pause, 1) + collector_ms(work); }
  [[nodiscard]] double barrier_ms(const Work& work) const {
    return ms(barrier_check, work.barrier_checks) + ms(barrier_hit, work.barrier_hits);
  }

 private:
  static double ms(double nanoseconds, std::uint64_t count) {
    return nanoseconds * static_cast<double>(count) / 1e6;
  }
};

struct Cost {
  std::string_view name;
  double CostModel::*member;
};

/// Every member of `CostModel`, under its name on the command line and in JSON.
inline constexpr std::array kCosts{
    Cost{"pause", &CostModel::pause},
    Cost{"root", &CostModel::root},
    Cost{"slot", &CostModel::slot},
    Cost{"card", &CostModel::card},
    Cost{"mark", &CostModel::mark},
    Cost{"copy", &CostModel::copy},
    Cost{"copy_byte", &CostModel::copy_byte},
    Cost{"sweep", &CostModel::sweep},
    Cost{"barrier_check", &CostModel::barrier_check},
    Cost{"barrier_hit", &CostModel::barrier_hit},
};

}  // namespace heapwright::sim
