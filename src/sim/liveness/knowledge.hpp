#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "heapwright/mop/liveness/analysis.hpp"
#include "heapwright/mop/machine/image.hpp"
#include "heapwright/sim/liveness/last_uses.hpp"

namespace heapwright::sim {

/// What a compiler would hand a liveness collector: the access graphs, and the layout that they refer to.
struct AnalyzedProgram {
  explicit AnalyzedProgram(std::shared_ptr<const mop::Program> source,
                           std::uint64_t effort = mop::liveness::Analysis::kUsualEffort);

  std::shared_ptr<const mop::Program> program;
  mop::Image image;
  mop::liveness::Analysis analysis;
  /// By class of the trace and by slot. Arrays have none.
  std::vector<std::vector<mop::liveness::Label>> fields;
  std::vector<std::uint32_t> slots;  ///< By field.
};

/// By allocation of a MOP program, which is its site less one.
using SiteSet = std::vector<bool>;

inline bool is_none(const SiteSet& sites) { return std::ranges::count(sites, true) == 0; }

inline std::uint32_t allocation_of(SiteId site) { return raw(site) - 1; }

/// The `Scope::name` of a collection that kept all beneath some reference, whose graph cost too much to
/// follow.
inline constexpr std::string_view kCutShort = "cut short";

/// Each collector reads only its own part.
struct Knowledge {
  std::shared_ptr<const LastUses> last_uses;       ///< For `liveness-oracle`.
  std::shared_ptr<const AnalyzedProgram> program;  ///< For `liveness`. The trace must be a run of it.
  SiteSet chosen;                                  ///< For its `Policy::kProfile`.
};

/// What the collectors of these names need, which for most is nothing. An `UnfitTrace` if the trace cannot
/// give it.
std::shared_ptr<const Knowledge> gather_knowledge(const trace::Opener& open,
                                                  std::span<const std::string> collectors,
                                                  const Progress& progress = no_progress);

}  // namespace heapwright::sim
