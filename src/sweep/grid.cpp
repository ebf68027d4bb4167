#include "heapwright/sweep/grid.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/simulate.hpp"

namespace heapwright::sweep {
namespace {

/// An index on each axis.
using Picks = std::vector<std::size_t>;
constexpr std::size_t kNoPick = ~std::size_t{0};

/// Counts up, with the last axis changing fastest. False after the last combination.
bool advance(Picks& picks, const std::vector<Axis>& axes) {
  for (std::size_t axis = axes.size(); axis-- > 0; picks[axis] = 0) {
    if (++picks[axis] < axes[axis].choices.size()) return true;
  }
  return false;
}

Config config_at(const Grid& grid, const Picks& picks) {
  Config config = grid.base;
  for (std::size_t axis = 0; axis < picks.size(); ++axis) {
    if (picks[axis] != kNoPick) grid.axes[axis].choices[picks[axis]].apply(config);
  }
  return config;
}

Run for_totals(Run run) {
  run.options.max_listed_collections = 0;
  run.options.timeline = false;
  return run;
}

class Expander {
 public:
  Expander(const Grid& grid, Sweep& sweep) : grid_(grid), sweep_(sweep) {}

  void expand() {
    for (const std::string& collector : grid_.collectors) {
      seen_.clear();
      Picks picks(grid_.axes.size());
      do {
        for (std::size_t heap = 0; heap < grid_.heaps.size(); ++heap) try_adding(collector, picks, heap);
      } while (advance(picks, grid_.axes));
    }
    for (std::size_t axis = 0; axis < grid_.axes.size(); ++axis) {
      for (std::size_t pick = 0; pick < grid_.axes[axis].choices.size(); ++pick) check_used({axis, pick});
    }
    if (sweep_.runs.empty() && !sweep_.skipped.empty()) fail("{}", sweep_.skipped.front());
  }

 private:
  using Place = std::pair<std::size_t, std::size_t>;  // An axis, and a pick on it.

  void try_adding(const std::string& collector, const Picks& picks, std::size_t heap) {
    try {
      add(collector, picks, heap);
    } catch (const Error& error) {
      if (reasons_.insert(error.what()).second) sweep_.skipped.emplace_back(error.what());
      for (std::size_t axis = 0; axis < picks.size(); ++axis)
        refusals_.emplace(Place{axis, picks[axis]}, error.what());
    }
  }

  void add(const std::string& collector, Picks picks, std::size_t heap) {
    const auto run_at = [&] {
      Config config = config_at(grid_, picks);
      config.options.collector = collector;
      config.heap = grid_.heaps[heap];
      return Run{config.resolve(sweep_.censuses.at(config.layout).peak_live_bytes), config.layout,
                 config.cache};
    };
    const std::vector<std::string_view> unused = sim::settings_of(run_at().options).unread();
    for (std::size_t axis = 0; axis < picks.size(); ++axis) {
      if (std::ranges::find(unused, grid_.axes[axis].flag) != unused.end()) picks[axis] = kNoPick;
    }
    if (!seen_.emplace(picks, heap).second) return;

    Run run = for_totals(run_at());
    for (std::size_t axis = 0; axis < picks.size(); ++axis) {
      run.choices.push_back(picks[axis] == kNoPick ? "" : grid_.axes[axis].choices[picks[axis]].text);
      used_.emplace(axis, picks[axis]);
    }
    sweep_.runs.push_back(std::move(run));
  }

  void check_used(const Place& place) const {
    if (used_.contains(place)) return;
    const Axis& axis = grid_.axes[place.first];
    const auto refusal = refusals_.find(place);
    if (refusal == refusals_.end()) fail("--{} applies to none of the collectors", axis.flag);
    fail("no run can have --{} {}: {}", axis.flag, printable(axis.choices[place.second].text),
         refusal->second);
  }

  const Grid& grid_;
  Sweep& sweep_;
  std::set<std::pair<Picks, std::size_t>> seen_;  // With the heap, for the current collector.
  std::set<Place> used_;
  std::map<Place, std::string> refusals_;
  std::set<std::string> reasons_;
};

std::vector<Size> parse_range(std::string_view text, std::size_t dots) {
  constexpr std::size_t kUsualCount = 8;
  const std::size_t colon = text.find(':', dots);
  const Size first = parse_size(text.substr(0, dots));
  const Size last = parse_size(text.substr(0, colon).substr(dots + 2));
  if (first.relative() != last.relative() || (last.multiple <= first.multiple && last.bytes <= first.bytes)) {
    fail("'{}' is not a range: write two rising sizes, or two multiples, as in 64m..1g or 1.5x..6x:10",
         printable(text));
  }
  const bool counted = colon != std::string_view::npos;
  return heap_range(first, last,
                    counted ? parse_count(text.substr(colon + 1), 2, Grid::kMaxCombinations) : kUsualCount);
}

/// "1,000" is no list, and "1,500, 2,500" has two kinds of comma. "1,500" alone and "10,100, 1000" are lists.
void refuse_thousands_commas(std::string_view list) {
  constexpr std::string_view kDigits = "0123456789";
  std::size_t suspect = std::string_view::npos;  // The last comma that could mark thousands.
  for (std::size_t comma = list.find(','); comma != std::string_view::npos;
       comma = list.find(',', comma + 1)) {
    const std::string_view before = list.substr(0, comma);
    const std::string_view high = before.substr(before.find_last_of(", ") + 1);
    const std::string_view after = list.substr(comma + 1);
    const std::string_view low = after.substr(0, after.find_first_of(", "));
    if (high.empty() || high.size() > 3 || high.find_first_not_of(kDigits) != std::string_view::npos)
      continue;
    if (low.size() != 3 || low.find_first_not_of(kDigits) != std::string_view::npos) continue;
    const bool is_second = suspect < list.rfind(", ", comma) && list.rfind(", ", comma) < comma;
    suspect = comma;
    if (low.front() == '0' || (is_second && high.size() < 3)) {
      fail(
          "'{0},{1}' is ambiguous, since a comma parts the list: write {0}{1} for one number, or '{0}, {1}' "
          "for two",
          high, low);
    }
  }
}

}  // namespace

void Grid::check_size() const {
  auto count = static_cast<double>(collectors.size() * heaps.size());
  for (const Axis& axis : axes) count *= static_cast<double>(axis.choices.size());
  if (count > kMaxCombinations) {
    fail("the grid has {:.0f} combinations, and the limit is {}: split it", count,
         format_count(kMaxCombinations));
  }
}

std::vector<std::string> split_list(std::string_view list) {
  refuse_thousands_commas(list);
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= list.size();) {
    const std::string item(list.substr(start, list.find(',', start) - start));
    items.push_back(boost::trim_copy(item));
    if (items.back().empty()) fail("'{}' has an empty item", printable(list));
    start += item.size() + 1;
  }
  return items;
}

std::vector<std::string> split_sizes(std::string_view list) {
  std::vector<std::string> items = split_list(list);
  const auto digits = [](const std::string& text) {
    return std::min(text.find_first_not_of("0123456789"), text.size());
  };
  for (std::size_t i = 1; i < items.size(); ++i) {
    const std::string& whole = items[i - 1];
    const std::string& next = items[i];
    // No heap has under 100 bytes, so such a number is the first part of something else.
    if (whole.size() <= 2 && digits(whole) == whole.size() && digits(next) > 0 &&
        digits(next) < next.size()) {
      fail(
          "'{0},{1}' is ambiguous, since a comma parts sizes: write decimals with a point, and a unit on "
          "each size",
          whole, printable(next));
    }
  }
  return items;
}

std::vector<std::string> parse_collectors(std::string_view list) {
  std::vector<std::string> names;
  if (list == "all") {
    for (const sim::CollectorType& type : sim::collector_types()) names.emplace_back(type.name);
    return names;
  }
  for (const std::string& name : split_list(list)) {
    if (std::ranges::find(names, name) != names.end()) fail("{} is named twice", name);
    names.emplace_back(sim::find_collector(name).name);
  }
  return names;
}

std::vector<Size> parse_heaps(std::string_view list) {
  std::vector<Size> heaps;
  for (const std::string& item : split_sizes(list)) {
    const std::size_t dots = item.find("..");
    const std::vector<Size> more =
        dots == std::string::npos ? std::vector{parse_size(item)} : parse_range(item, dots);
    heaps.insert(heaps.end(), more.begin(), more.end());
    if (heaps.size() > Grid::kMaxCombinations)
      fail("the limit is {} sizes", format_count(Grid::kMaxCombinations));
  }
  return heaps;
}

std::vector<Size> heap_range(const Size& first, const Size& last, std::size_t count) {
  const double from = first.relative() ? first.multiple : static_cast<double>(first.bytes);
  const double to = last.relative() ? last.multiple : static_cast<double>(last.bytes);
  std::vector<Size> sizes{first};
  for (std::size_t step = 1; step + 1 < count; ++step) {
    const double size =
        from * std::pow(to / from, static_cast<double>(step) / static_cast<double>(count - 1));
    // Rounding error must not turn the middle of 1x..4x into a byte more than 2x.
    constexpr double kGrain = 1e9;
    sizes.push_back(first.relative() ? Size{.multiple = std::max(from, std::round(size * kGrain) / kGrain)}
                                     : Size{.bytes = static_cast<Bytes>(std::llround(size))});
  }
  sizes.push_back(last);
  return sizes;
}

std::string Sweep::name_of(const Run& run) const {
  std::string name = run.options.collector;
  for (std::size_t axis = 0; axis < flags.size(); ++axis) {
    if (!run.choices[axis].empty()) name += fmt::format(" --{} {}", flags[axis], run.choices[axis]);
  }
  return name;
}

Sweep run_grid(Subject subject, const Grid& grid, const Resources& resources, const Progress& progress) {
  grid.check_size();
  Picks picks(grid.axes.size());
  do {
    const sim::ObjectLayout layout = config_at(grid, picks).layout;
    if (!subject.censuses.contains(layout))
      subject.censuses[layout] = take_census(sim::with_layout(subject.open, layout));
  } while (advance(picks, grid.axes));

  Sweep sweep{.censuses = subject.censuses};
  for (const Axis& axis : grid.axes) sweep.flags.push_back(axis.flag);
  Expander(grid, sweep).expand();
  execute(subject, sweep.runs, resources, progress);
  return sweep;
}

std::vector<Run> usual_curves(std::span<const std::string> collectors, Bytes peak_live_bytes) {
  std::vector<Run> runs;
  for (const std::string& collector : collectors) {
    std::vector<Size> heaps;
    if (sim::method_of({collector}) == sim::Method::kCompacting) {
      heaps = heap_range({.multiple = 1.1}, {.multiple = 6}, 40);
      // Each starts a tenth above its least heap, since the cost of a smaller one would dwarf the rest.
      if (collector == "semispace")
        std::erase_if(heaps, [](const Size& heap) { return heap.multiple < 2.2; });
    } else {
      for (const double multiple : {1.25, 1.5, 2.0, 3.0, 5.0}) heaps.push_back({.multiple = multiple});
    }
    for (const Size& heap : heaps) runs.push_back(for_totals({{collector, heap.resolve(peak_live_bytes)}}));
  }
  return runs;
}

}  // namespace heapwright::sweep
