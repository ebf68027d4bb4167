#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "heapwright/report/json.hpp"
#include "heapwright/report/waste_json.hpp"
#include "heapwright/report/waste_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::Area;
using profile::Profile;

constexpr std::size_t kMaxWasteBytes = 400'000;

std::string short_text(std::string_view text) { return shortened(text, kMaxNameShown); }

Json short_frame(const trace::Frame& frame) {
  return frame.method.empty()
             ? Json()
             : Json{{"method", short_text(frame.method)}, {"place", short_text(place_of(frame))}};
}

/// The contexts as one tree of methods, with the class allocated at each leaf.
class FlameGraph {
 public:
  struct Node {
    std::string_view name;
    std::uint32_t depth = 0;
    int kind = 0;  // As in types.d.ts.
    profile::Waste waste;
    std::map<std::string_view, std::size_t> children;
  };

  explicit FlameGraph(const Profile& profile) {
    const bool has_stacks = std::ranges::any_of(profile.contexts, &profile::Context::sampled);
    for (const profile::Context& context : profile.contexts) {
      std::size_t node = 0;
      nodes[0].waste += context.waste;
      if (context.frames.empty()) {
        node = add(node, "(the VM, or before recording)", kLibrary, context.waste);
      } else if (has_stacks && !context.sampled) {
        node = add(node, "(no stack sampled)", kLibrary, context.waste);
      }
      for (const std::uint32_t index : context.frames) {
        const trace::Frame& frame = profile.frames[index];
        node = add(node, frame.method, frame.application ? kApplication : kLibrary, context.waste);
      }
      add(node, profile.sites[context.site].class_name, kClass, context.waste);
    }
  }

  std::vector<Node> nodes{{"all"}};

 private:
  static constexpr int kLibrary = 0;
  static constexpr int kApplication = 1;
  static constexpr int kClass = 2;

  std::size_t add(std::size_t parent, std::string_view label, int kind, const profile::Waste& waste) {
    const std::size_t index = nodes[parent].children.try_emplace(label, nodes.size()).first->second;
    if (index == nodes.size()) nodes.push_back({label, nodes[parent].depth + 1, kind});
    nodes[index].waste += waste;
    return index;
  }
};

class ChapterData {
 public:
  ChapterData(const Profile& profile, const profile::SourceTree& sources)
      : profile_(profile), sources_(sources), flame_(profile) {}

  /// Its size grows with `rows`.
  [[nodiscard]] Json json(std::size_t rows) const {
    Json bands = Json::array();
    for (const auto& band : profile_.bands) bands.push_back({band.lag, band.use, band.drag, band.unused});
    return {{"clock", profile_.clock},
            {"total", averages(profile_.total.waste)},
            {"filtered", profile_.total.allocated.bytes != profile_.clock},
            {"band_width", profile_.band_width},
            {"bands", std::move(bands)},
            {"finding_count", profile_.findings.size()},
            {"findings", findings(rows / 4)},
            {"holders", holders(rows / 4)},
            {"site_count", profile_.sites.size()},
            {"sites", sites(rows)},
            {"flame", flame(rows * 40)},
            {"peak_bytes", profile_.heap_at_peak.bytes.total()},
            {"tree", tree(rows * 6)}};
  }

 private:
  [[nodiscard]] Bytes mean(Area area) const { return profile::average(area, profile_.clock); }

  [[nodiscard]] Json averages(const profile::Waste& waste) const {
    return {mean(waste.lag), mean(waste.use), mean(waste.drag), mean(waste.unused)};
  }

  [[nodiscard]] Json code(const trace::Frame& frame, std::uint32_t margin) const {
    Json lines = Json::array();
    for (const auto& [number, text] : sources_.excerpt(frame, margin)) {
      lines.push_back({{"number", number}, {"text", short_text(text)}, {"marked", number == frame.line}});
    }
    return lines;
  }

  [[nodiscard]] Json findings(std::size_t count) const {
    Json rows = Json::array();
    for (const profile::Finding& finding : profile_.findings) {
      if (rows.size() == count) break;
      rows.push_back({{"kind", finding_id(finding.kind)},
                      {"title", finding_title(finding.kind)},
                      {"problem", finding_problem(finding, profile_)},
                      {"advice", finding_advice(finding)},
                      {"chain", chain_text(finding.kept_by)},
                      {"average_saving", finding.average_saving},
                      {"peak_saving", finding.peak_saving},
                      {"code", code(line_of(profile_.sites[finding.site]), 2)}});
    }
    return rows;
  }

  [[nodiscard]] Json holders(std::size_t count) const {
    Json rows = Json::array();
    for (const profile::Holder& holder : profile_.holders) {
      if (rows.size() == count || holder.bytes == 0) break;
      const profile::SiteProfile& site = profile_.sites[holder.sites.at(0).site];
      rows.push_back({{"name", holders_text(holder.references)},
                      {"chain", chain_text(holder.kept_by.at(0).chain)},
                      {"chiefly", objects_text(site.class_name, line_of(site))},
                      {"bytes", holder.bytes},
                      {"peak_bytes", holder.at_peak}});
    }
    return rows;
  }

  /// The first by each measure that the page sorts by.
  [[nodiscard]] Json sites(std::size_t count) const {
    using AmountOf = Area (*)(const profile::Tally&);
    constexpr std::array<AmountOf, 5> kRankings{
        [](const profile::Tally& it) { return it.waste.wasted(); },
        [](const profile::Tally& it) { return it.waste.drag; },
        [](const profile::Tally& it) { return it.waste.unused; },
        [](const profile::Tally& it) { return it.waste.lag; },
        [](const profile::Tally& it) { return Area{it.at_peak.wasted()}; }};
    std::vector<const profile::SiteProfile*> order;
    order.reserve(profile_.sites.size());
    for (const profile::SiteProfile& site : profile_.sites) order.push_back(&site);
    std::vector<bool> chosen(order.size());
    count = std::min(count / 2, order.size());
    for (const AmountOf measure : kRankings) {
      std::ranges::stable_sort(order, std::greater(), [&](const auto* site) { return measure(site->tally); });
      for (std::size_t rank = 0; rank < count; ++rank) chosen[order[rank] - profile_.sites.data()] = true;
    }
    Json rows = Json::array();
    for (std::size_t index = 0; index < chosen.size(); ++index) {
      if (!chosen[index]) continue;
      const profile::SiteProfile& site = profile_.sites[index];
      rows.push_back({{"class", short_text(site.class_name)},
                      {"frame", short_frame(site.frame)},
                      {"caller", line_of(site) == site.frame ? Json() : short_frame(site.application_frame)},
                      {"chain", site.kept_by.empty() ? "" : chain_text(site.kept_by[0].chain)},
                      {"code", code(line_of(site), 0)},
                      {"phases", averages(site.tally.waste)},
                      {"peak_wasted", site.tally.at_peak.wasted()}});
    }
    return {{"depth", count}, {"rows", std::move(rows)}};
  }

  /// The widest nodes, each before its children.
  [[nodiscard]] Json flame(std::size_t count) const {
    const auto width = [&](const FlameGraph::Node& node) {
      return mean(node.waste.wasted() + node.waste.lag);
    };
    std::vector<Bytes> widths(flame_.nodes.size());
    std::ranges::transform(flame_.nodes, widths.begin(), width);
    std::ranges::sort(widths, std::greater());
    const Bytes too_narrow = std::max(count < widths.size() ? widths[count] : 0, widths[0] / 5000);
    std::map<std::string_view, std::size_t> numbers;
    Json names = Json::array();
    Json nodes = Json::array();
    for (std::vector<std::size_t> stack{0}; !stack.empty();) {
      const FlameGraph::Node& node = flame_.nodes[stack.back()];
      stack.pop_back();
      if (width(node) <= too_narrow) continue;
      const std::size_t number = numbers.try_emplace(node.name, numbers.size()).first->second;
      if (number == names.size()) names.push_back(short_text(node.name));
      nodes.push_back({node.depth, number, node.kind, mean(node.waste.lag), mean(node.waste.drag),
                       mean(node.waste.unused)});
      for (auto child = node.children.rbegin(); child != node.children.rend(); ++child)
        stack.push_back(child->second);
    }
    return {{"names", std::move(names)}, {"nodes", std::move(nodes)}};
  }

  [[nodiscard]] Json tree(std::size_t count) const {
    const auto& groups = profile_.heap_at_peak.tree;
    std::vector<Bytes> sizes(groups.size());
    std::ranges::transform(groups, sizes.begin(), [](const auto& group) { return group.retained.total(); });
    std::ranges::sort(sizes, std::greater());
    const Bytes too_small = count < sizes.size() ? sizes[count] : 0;
    Json rows = Json::array();
    for (const profile::HeapView::Group& group : groups) {
      if (group.retained.total() <= too_small) continue;
      rows.push_back({{"depth", group.depth},
                      {"reference", short_text(reference_text(group))},
                      {"class", short_text(group.class_name)},
                      {"objects", group.objects},
                      {"bytes", group.retained.total()},
                      {"wasted", group.retained.wasted()}});
    }
    return rows;
  }

  const Profile& profile_;
  const profile::SourceTree& sources_;
  FlameGraph flame_;
};

std::vector<std::string> waste_points(const Profile& profile) {
  const Bytes live = profile::average(profile.total.waste.total(), profile.clock);
  const Bytes wasted = profile::average(profile.total.waste.wasted(), profile.clock);
  if (live == 0) return {};
  const bool is_all = profile.total.allocated.bytes == profile.clock;
  std::vector<std::string> points{fmt::format("On average {}, or {} of {}, will never be used again.",
                                              format_bytes(wasted), format_share(wasted, live),
                                              is_all ? "what is live" : "the live objects that count")};
  if (!profile.findings.empty()) {
    const profile::Finding& first = profile.findings[0];
    points.push_back(fmt::format("{} {} {}", finding_problem(first, profile), finding_advice(first),
                                 finding_saving(first, profile)));
  }
  return points;
}

}  // namespace

Chapter waste_chapter(const Profile& profile, const profile::SourceTree& sources) {
  if (profile.sites.empty()) return {};
  const ChapterData data(profile, sources);
  for (std::size_t rows = 100;; rows = rows * 2 / 3) {
    std::string text = data.json(rows).dump(-1, ' ', false, Json::error_handler_t::replace);
    // The page spells each '<' with six characters.
    if (text.size() + 5 * static_cast<std::size_t>(std::ranges::count(text, '<')) <= kMaxWasteBytes ||
        rows == 0) {
      return {"waste", std::move(text), waste_points(profile)};
    }
  }
}

}  // namespace heapwright::report
