#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "heapwright/dist/process.hpp"
#include "heapwright/dist/result.hpp"
#include "heapwright/dist/subject.hpp"

namespace heapwright::dist {

/// Which runs to make.
struct Plan {
  Options options;  ///< Its barrier is ignored.
  std::vector<Barrier> barriers;
  std::uint64_t schedules = 1;  ///< For each barrier, with seeds from `options.seed` up.
  std::vector<NodeId> scaling;  ///< The sizes of cluster at which to simulate the first few barriers as well.
  std::size_t threads = 1;
};

/// Only so many barriers are scaled, and keep their links, which grow as the square of the nodes.
inline constexpr std::size_t kMostDetailedBarriers = 6;

/// What became of one barrier.
struct Trial {
  Result result;  ///< Of its first schedule that failed, or else of its first.
  std::uint64_t schedules = 0;
  std::uint64_t failed_schedules = 0;
  std::vector<Result> scaling;  ///< Without their links.
};

struct Study {
  std::vector<Trial> trials;
  trace::Ending ending;  ///< With warnings about what the trace lacks for this study.

  /// The one that others are normalised to: C1 if it was run, or else the first.
  [[nodiscard]] const Trial& baseline() const;
};

/// Gives the subject for a seed, which may choose how its threads interleave. Called from any thread.
using SubjectOf = std::function<Subject(std::uint64_t seed)>;

/// `subject` is that of the plan's own seed. With `peers`, the trials run on them, and only the first peer
/// simulates the scaling.
Study run_study(const Subject& subject, const SubjectOf& subject_of, const Plan& plan,
                const Peers* peers = nullptr, const Progress& progress = no_progress);

}  // namespace heapwright::dist
