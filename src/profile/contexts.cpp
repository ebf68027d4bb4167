#include "heapwright/profile/contexts.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

namespace heapwright::profile {
namespace {

constexpr std::size_t kMaxStackDepth = 256;

class FrameTable {
 public:
  FrameTable(const trace::Catalog& catalog, std::vector<trace::Frame>& frames)
      : catalog_(catalog), frames_(frames), indexes_(catalog.frames.size(), kUnknown) {}

  /// Outermost first.
  std::vector<std::uint32_t> stack_of(const trace::Site& site) {
    std::vector<std::uint32_t> stack;
    for (FrameId id = site.frame; id != FrameId::kNone && stack.size() < kMaxStackDepth;
         id = catalog_.frames[id].caller) {
      if (!catalog_.frames[id].method.empty()) stack.push_back(index_of(id));
    }
    if (stack.size() < 2 && site.application_frame != FrameId::kNone) {
      const std::uint32_t line = index_of(site.application_frame);
      if (stack.empty() || stack[0] != line) stack.push_back(line);
    }
    std::ranges::reverse(stack);
    return stack;
  }

 private:
  static constexpr std::uint32_t kUnknown = ~std::uint32_t{0};

  std::uint32_t index_of(FrameId id) {
    std::uint32_t& index = indexes_[raw(id)];
    if (index != kUnknown) return index;
    const trace::Frame& frame = catalog_.frames[id];
    const auto [found, added] = by_place_.try_emplace({frame.method, frame.file, frame.line},
                                                      static_cast<std::uint32_t>(frames_.size()));
    if (added) frames_.push_back({frame.method, frame.file, frame.line, frame.application});
    return index = found->second;
  }

  const trace::Catalog& catalog_;
  std::vector<trace::Frame>& frames_;
  std::vector<std::uint32_t> indexes_;
  std::map<std::tuple<std::string_view, std::string_view, std::uint32_t>, std::uint32_t> by_place_;
};

/// Moves one amount of `rest` to the contexts, in proportion to their weights, and loses none to rounding.
template <typename AmountOf>
void hand_out(Context& rest, std::span<Context> contexts, const std::vector<double>& weights,
              AmountOf amount_of) {
  const double sum = std::reduce(weights.begin(), weights.end());
  auto& left = amount_of(rest);
  const auto whole = static_cast<double>(left);
  for (std::size_t index = 0; index < contexts.size(); ++index) {
    using Amount = std::remove_reference_t<decltype(left)>;
    const Amount part = std::min(left, static_cast<Amount>(whole * (weights[index] / sum)));
    amount_of(contexts[index]) += part;
    left -= part;
  }
  amount_of(contexts[std::ranges::max_element(weights) - weights.begin()]) += std::exchange(left, 0);
}

/// False if the samples stand for nothing but themselves.
bool divide(Context& rest, std::span<Context> sampled, Bytes span) {
  // An object is sampled with a chance of its size over the span, so each stands for this many others.
  std::vector<double> others;
  for (const Context& context : sampled) {
    const double size =
        static_cast<double>(context.allocated.bytes) / static_cast<double>(context.allocated.objects);
    others.push_back(std::max(static_cast<double>(span) / std::max(size, 1.0) - 1, 0.0));
  }
  const auto weights_of = [&](const auto& amount_of) {
    std::vector<double> weights(others);
    for (std::size_t index = 0; index < weights.size(); ++index)
      weights[index] *= static_cast<double>(amount_of(sampled[index]));
    return weights;
  };
  const auto any = [](const std::vector<double>& weights) {
    return std::reduce(weights.begin(), weights.end()) > 0;
  };
  const auto objects = [](Context & context) -> auto& { return context.allocated.objects; };
  const auto bytes = [](Context & context) -> auto& { return context.allocated.bytes; };
  const std::vector<double> by_bytes = weights_of(bytes);
  if (!any(by_bytes)) return false;
  for (const Phase phase : kPhases) {
    const auto area = [phase](Context & context) -> auto& { return context.waste[phase]; };
    const std::vector<double> by_area = weights_of(area);
    hand_out(rest, sampled, any(by_area) ? by_area : by_bytes, area);
  }
  hand_out(rest, sampled, weights_of(objects), objects);
  hand_out(rest, sampled, by_bytes, bytes);
  return true;
}

}  // namespace

void add_contexts(const Lives& lives, const std::vector<std::size_t>& positions, Profile& profile) {
  struct Parts {
    std::map<std::vector<std::uint32_t>, Context> sampled;
    Context rest;
  };
  FrameTable frames(lives.catalog, profile.frames);
  std::vector<Parts> sites(profile.sites.size());
  for (std::uint32_t id = 0; id < lives.tallies.size(); ++id) {
    const Tally& tally = lives.tallies[id];
    if (tally.allocated.objects == 0) continue;
    const trace::Site& site = lives.catalog.sites[SiteId{id}];
    const std::size_t position = positions[lives.site_indexes[id]];
    std::vector<std::uint32_t> stack = frames.stack_of(site);
    const bool has_stack = lives.catalog.frames[site.frame].caller != FrameId::kNone;
    Context& context = has_stack ? sites[position].sampled[stack] : sites[position].rest;
    context.site = position;
    context.sampled = has_stack;
    context.frames = std::move(stack);
    context.allocated += tally.allocated;
    context.waste += tally.waste;
  }
  for (Parts& parts : sites) {
    const std::size_t first = profile.contexts.size();
    for (auto& [stack, context] : parts.sampled) profile.contexts.push_back(std::move(context));
    if (parts.rest.allocated.objects > 0 &&
        !divide(parts.rest, std::span(profile.contexts).subspan(first), profile.header.stack_span)) {
      profile.contexts.push_back(std::move(parts.rest));
    }
  }
  std::ranges::stable_sort(profile.contexts, std::greater(),
                           [](const Context& it) { return it.waste.wasted(); });
}

}  // namespace heapwright::profile
