#include "heapwright/profile/diff.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace heapwright::profile {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::string_view kLettersAndDigits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A serial number or a random word in a name: what comes before it, its letters, and what stands for both.
struct Numbering {
  std::string_view prefix;
  std::string_view letters;
  std::string_view stable;
};

/// The first that fits is taken.
constexpr std::array<Numbering, 12> kNumberings{{
    {"/0x", kHexDigits, ""},  // A hidden class's address.
    {".0x", kHexDigits, ""},
    {"$$Lambda$", kDigits, "$$Lambda"},  // JDK 21 dropped this number.
    {"$Proxy", kDigits, "$Proxy"},
    {"jdk.proxy", kDigits, "jdk.proxy"},
    {"Accessor", kDigits, "Accessor"},  // Reflection's GeneratedMethodAccessor and its kin.
    {"$MockitoMock$", kLettersAndDigits, "$MockitoMock$"},
    {"$ByteBuddy$", kLettersAndDigits, "$ByteBuddy$"},
    {"$HibernateProxy$", kLettersAndDigits, "$HibernateProxy$"},
    {"CGLIB$$", kHexDigits, "CGLIB$$"},
    {"$lambda-", kDigits, "$lambda$"},  // Kotlin's.
    {"$", kDigits, "$"},                // Anonymous and local classes, and the bodies of lambdas.
}};

/// Past this many pairs of lines for one class in one method, lines are paired in order.
constexpr std::size_t kMaxPairs = 1'000'000;

/// The sites of one class in one method, by rising line.
using Lines = std::vector<SiteFootprint>;
using MethodKey = std::tuple<std::string, std::string, std::string>;

std::map<MethodKey, Lines> by_method(std::vector<SiteFootprint> sites) {
  std::ranges::stable_sort(sites, {}, [](const SiteFootprint& site) { return site.frame.line; });
  std::map<MethodKey, Lines> methods;
  for (SiteFootprint& site : sites) {
    Lines& lines = methods[{stable_name(site.frame.method), site.frame.file, stable_name(site.class_name)}];
    if (!lines.empty() && lines.back().frame.line == site.frame.line) {
      lines.back().amounts += site.amounts;
    } else {
      lines.push_back(std::move(site));
    }
  }
  return methods;
}

bool moved_as_one(const Lines& before, const Lines& after) {
  return std::ranges::equal(before, after, [&](const SiteFootprint& old, const SiteFootprint& now) {
    return old.frame.line - before[0].frame.line == now.frame.line - after[0].frame.line;
  });
}

/// Any pair scores, so that a site that grew is not taken for a new one. Like sizes count for more than an
/// unchanged line number, which another site may have moved to.
double likeness(const SiteFootprint& before, const SiteFootprint& after) {
  const auto [less, more] =
      std::minmax({before.amounts[Measure::kAllocation], after.amounts[Measure::kAllocation]});
  const double ratio = more == 0 ? 1 : static_cast<double>(less) / static_cast<double>(more);
  return 1 + 3 * ratio * ratio + (before.frame.line == after.frame.line ? 0.75 : 0);
}

/// For each line of `after`, its partner in `before`: the pairing that keeps their order and has the most
/// likeness (Needleman and Wunsch, 1970).
std::vector<std::optional<std::size_t>> align(const Lines& before, const Lines& after) {
  std::vector<std::optional<std::size_t>> partners(after.size());
  if (moved_as_one(before, after) || before.size() * after.size() > kMaxPairs) {
    for (std::size_t index = 0; index < std::min(before.size(), after.size()); ++index)
      partners[index] = index;
    return partners;
  }
  // The best score of the first `old` lines of `before` with the first `now` of `after`.
  std::vector best(before.size() + 1, std::vector<double>(after.size() + 1));
  for (std::size_t old = 1; old <= before.size(); ++old) {
    for (std::size_t now = 1; now <= after.size(); ++now) {
      const double paired = best[old - 1][now - 1] + likeness(before[old - 1], after[now - 1]);
      best[old][now] = std::max({paired, best[old - 1][now], best[old][now - 1]});
    }
  }
  for (std::size_t old = before.size(), now = after.size(); old > 0 && now > 0;) {
    if (best[old][now] == best[old - 1][now]) {
      --old;
    } else if (best[old][now] == best[old][now - 1]) {
      --now;
    } else {
      partners[--now] = --old;
    }
  }
  return partners;
}

void add_changes(const Lines& before, const Lines& after, std::vector<SiteChange>& changes) {
  const auto partners = align(before, after);
  std::vector<bool> paired(before.size());
  for (std::size_t index = 0; index < after.size(); ++index) {
    const SiteFootprint& site = after[index];
    SiteChange& change = changes.emplace_back(SiteChange{site.class_name, site.frame});
    change.after = site.amounts;
    if (const auto partner = partners[index]) {
      paired[*partner] = true;
      change.line_before = before[*partner].frame.line;
      change.before = before[*partner].amounts;
    }
  }
  for (std::size_t index = 0; index < before.size(); ++index) {
    const SiteFootprint& site = before[index];
    if (!paired[index]) changes.push_back({site.class_name, site.frame, site.frame.line, true, site.amounts});
  }
}

double weight_of(const SiteChange& change, const Footprint& before, const Footprint& after) {
  double weight = 0;
  for (const Measure measure : kMeasures) {
    if (measure == Measure::kWaste && !(before.has_waste && after.has_waste)) continue;
    const auto [less, more] = std::minmax({change.before[measure], change.after[measure]});
    const Bytes total = std::max({before.total[measure], after.total[measure], Bytes{1}});
    weight = std::max(weight, static_cast<double>(more - less) / static_cast<double>(total));
  }
  return weight;
}

}  // namespace

std::string stable_name(std::string_view name) {
  std::string stable;
  while (!name.empty()) {
    const auto* const found = std::ranges::find_if(kNumberings, [&](const Numbering& numbering) {
      const std::size_t start = numbering.prefix.size();
      return name.size() > start && name.starts_with(numbering.prefix) &&
             numbering.letters.find(name[start]) != std::string_view::npos;
    });
    if (found == kNumberings.end()) {
      stable += name.front();
      name.remove_prefix(1);
    } else {
      stable += found->stable;
      name.remove_prefix(std::min(name.find_first_not_of(found->letters, found->prefix.size()), name.size()));
    }
  }
  return stable;
}

std::vector<SiteChange> compare_sites(const Footprint& before, const Footprint& after) {
  std::map<MethodKey, Lines> earlier = by_method(before.sites);
  std::vector<SiteChange> changes;
  for (const auto& [key, lines] : by_method(after.sites)) {
    add_changes(earlier[key], lines, changes);
    earlier.erase(key);
  }
  for (const auto& [key, lines] : earlier) add_changes(lines, {}, changes);
  for (SiteChange& change : changes) change.weight = weight_of(change, before, after);
  std::ranges::stable_sort(changes, std::greater(), &SiteChange::weight);
  return changes;
}

}  // namespace heapwright::profile
