#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/profile/profile.hpp"

namespace heapwright::profile {

/// A kind of reference: a field, any array's element, a static field, or another root to a site's objects.
enum class Step : std::uint32_t { kNone = 0, kElement = 1, kGap = 2 };

/// A sequence of steps, merged with those that differ only in how often they go round a recursive structure.
enum class ChainId : std::uint32_t { kEmpty = 0 };

/// "Node" of "java.util.HashMap$Node". The application's classes lose only their package.
std::string short_name(const trace::Class& type);

/// Names the references of a trace, and the chains of them. The catalog must outlive it.
class References {
 public:
  explicit References(const trace::Catalog& catalog);

  /// None for a slot that keeps nothing alive.
  Step of_slot(ClassId type, std::uint32_t slot) {
    const std::vector<Step>& known = slots_[raw(type)];
    return slot < known.size() ? known[slot] : add_slots(type, slot);
  }
  Step of_static(StaticId field);
  Step of_root(trace::RootKind kind, SiteId site);

  [[nodiscard]] const std::string& name(Step step) const { return steps_[raw(step)].name; }
  /// Whether the application's own code can clear it.
  [[nodiscard]] bool is_own(Step step) const { return steps_[raw(step)].own; }
  /// Whether it is the class loaders', which any `Class` leads to, and which no application can clear.
  [[nodiscard]] bool is_machinery(Step step) const { return steps_[raw(step)].machinery; }
  /// Whether the site's objects are made for the application.
  [[nodiscard]] bool is_own(const trace::Frame& frame, const trace::Frame& application_frame) const {
    return !application_frame.method.empty() || (!has_application_ && !is_platform(frame.method));
  }

  ChainId extend(ChainId chain, Step step);
  [[nodiscard]] Chain spell(ChainId chain) const;

 private:
  struct StepEntry {
    std::string name;
    bool own = false;
    bool is_local = false;  // A root that is named after its object.
    bool machinery = false;
    /// For a link between objects of one class, what chains have in its place: one step for all such links of
    /// an application's class, and `kNone` within the JDK's collections.
    std::optional<Step> in_chains;
  };

  static bool is_platform(const std::string& name);
  [[nodiscard]] bool is_own(const trace::Class& type) const {
    return has_application_ ? type.application : !is_platform(type.name);
  }
  Step add_slots(ClassId type, std::uint32_t slot);
  Step links_of(const trace::Class& type);
  Step intern(const std::string& key, StepEntry entry);
  [[nodiscard]] std::vector<Step> extended(std::vector<Step> steps, Step step) const;

  const trace::Catalog& catalog_;
  /// If no class is the application's, as in the JDK's own tools, all outside the platform stand in.
  bool has_application_ = false;
  std::vector<StepEntry> steps_{{}, {"[]"}, {"…"}};
  boost::unordered_flat_map<std::string, Step> step_ids_;
  std::vector<std::vector<Step>> slots_;  // By class.
  std::vector<Step> statics_;
  boost::unordered_flat_map<std::pair<trace::RootKind, SiteId>, Step> roots_;
  std::vector<std::vector<Step>> chains_{1};
  boost::unordered_flat_map<std::vector<Step>, ChainId> chain_ids_;
  boost::unordered_flat_map<std::uint64_t, ChainId> extensions_;
};

}  // namespace heapwright::profile
