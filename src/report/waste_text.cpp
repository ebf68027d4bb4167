#include "heapwright/report/waste_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <span>

#include "heapwright/base/text.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/waste_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::Phase;
using profile::Profile;

constexpr std::size_t kFindingsShown = 10;
constexpr std::array kPhaseLabels{"Lag: before the first use", "In use", "Drag: after the last use",
                                  "Void: never used"};

template <typename Entry>
std::span<const Entry> first_of(const std::vector<Entry>& entries, std::size_t count) {
  return std::span(entries).first(std::min(count, entries.size()));
}

std::string rest_note(std::size_t count, std::size_t shown) {
  return count > shown ? fmt::format("({} more; --top shows them)\n", format_count(count - shown)) : "";
}

std::string site_text(const profile::SiteProfile& site) {
  const std::string type = shortened(site.class_name, kMaxNameShown);
  return site.frame.method.empty() ? type : fmt::format("{} at {}", type, frame_text(site.frame));
}

/// Rows of waste, each with any number of lines of detail under its name.
class WasteTable {
 public:
  WasteTable(const Profile& profile, const std::string& heading)
      : profile_(profile),
        table_({{"Drag"}, {"Void"}, {"Lag"}, {"Wasted"}, {"Objects"}, {heading, Align::kLeft}}) {}

  void add(const profile::Waste& waste, std::uint64_t objects, const std::string& name) {
    const auto mean = [&](profile::Area area) { return profile::average(area, profile_.clock); };
    table_.add({format_bytes(mean(waste.drag)), format_bytes(mean(waste.unused)),
                format_bytes(mean(waste.lag)),
                format_share(mean(waste.wasted()), mean(profile_.total.waste.total())), format_count(objects),
                name});
  }
  void add(const profile::Tally& tally, const std::string& name) {
    add(tally.waste, tally.allocated.objects, name);
  }
  void detail(const std::string& text) { table_.add({"", "", "", "", "", "  " + text}); }

  /// The application's line, if the site itself is not there.
  void caller(const profile::SiteProfile& site) {
    if (line_of(site) != site.frame) detail("for " + frame_text(site.application_frame));
  }

  [[nodiscard]] std::string text() const { return table_.text(); }

 private:
  const Profile& profile_;
  Table table_;
};

std::string sites_table(const Profile& profile, std::size_t rows) {
  WasteTable table(profile, "Site");
  for (const profile::SiteProfile& site : first_of(profile.sites, rows)) {
    table.add(site.tally, site_text(site));
    table.caller(site);
    for (const profile::KeptBy& kept : site.kept_by) {
      if (kept.bytes >= site.kept_by[0].bytes / 4) table.detail("kept by " + chain_text(kept.chain));
    }
  }
  return table.text() + rest_note(profile.sites.size(), rows);
}

std::string classes_table(const Profile& profile, std::size_t rows) {
  WasteTable table(profile, "Class");
  for (const auto& [name, tally] : first_of(profile.classes, rows))
    table.add(tally, shortened(name, kMaxNameShown));
  return table.text() + rest_note(profile.classes.size(), rows);
}

std::string lines_table(const Profile& profile, std::size_t rows) {
  WasteTable table(profile, "Nearest line of the application");
  for (const auto& [frame, main_class, tally] : first_of(profile.lines, rows)) {
    table.add(tally, fmt::format("{}, chiefly {}", frame.method.empty() ? "(none)" : frame_text(frame),
                                 shortened(main_class, kMaxNameShown)));
  }
  return table.text() + rest_note(profile.lines.size(), rows);
}

std::string contexts_table(const Profile& profile, std::size_t rows) {
  constexpr std::size_t kFramesShown = 12;
  WasteTable table(profile, "Calling context");
  for (const profile::Context& context : first_of(profile.contexts, rows)) {
    table.add(context.waste, context.allocated.objects,
              shortened(profile.sites[context.site].class_name, kMaxNameShown));
    const std::size_t depth = context.frames.size();
    for (std::size_t shown = 0; shown < std::min(depth, kFramesShown); ++shown) {
      table.detail("at " + frame_text(profile.frames[context.frames[depth - 1 - shown]]));
    }
    if (depth > kFramesShown) table.detail(fmt::format("… {} more", depth - kFramesShown));
  }
  return table.text() + rest_note(profile.contexts.size(), rows);
}

std::string objects_table(const Profile& profile, std::size_t rows) {
  WasteTable table(profile, "Object");
  for (const profile::ObjectProfile& object : first_of(profile.objects, rows)) {
    const profile::SiteProfile& site = profile.sites[object.site];
    table.add(object.waste, 1, site_text(site));
    table.caller(site);
    const std::string used = object.first_use && object.last_use
                                 ? fmt::format("used from {} to {}", format_bytes(*object.first_use),
                                               format_bytes(*object.last_use))
                                 : "never used";
    table.detail(fmt::format("{}; on the clock, born at {}, {}, dead at {}", format_bytes(object.size),
                             format_bytes(object.birth), used, format_bytes(object.death)));
  }
  return table.text();
}

std::string holders_table(const Profile& profile, std::size_t rows) {
  Table table({{"Keeps"}, {"Share"}, {"At peak"}, {"Holder of dead structures", Align::kLeft}});
  const auto detail = [&](const std::string& text) { table.add({"", "", "", "  " + text}); };
  for (const profile::Holder& holder : first_of(profile.holders, rows)) {
    table.add({format_bytes(holder.bytes),
               format_share(holder.bytes, profile::average(profile.total.waste.total(), profile.clock)),
               format_bytes(holder.at_peak), holders_text(holder.references)});
    detail("kept by " + chain_text(holder.kept_by.at(0).chain));
    const profile::SiteProfile& site = profile.sites[holder.sites.at(0).site];
    detail("chiefly " + objects_text(site.class_name, line_of(site)));
  }
  return table.text() + rest_note(profile.holders.size(), rows);
}

std::string totals_text(const Profile& profile) {
  Table table({{"", Align::kLeft}, {"Average"}, {"Share"}, {"At peak"}, {"Share"}});
  const auto mean = [&](profile::Area area) { return profile::average(area, profile.clock); };
  const Bytes live = mean(profile.total.waste.total());
  const Bytes peak = profile.total.at_peak.total();
  for (const Phase phase : profile::kPhases) {
    const Bytes bytes = mean(profile.total.waste[phase]);
    const Bytes at_peak = profile.total.at_peak[phase];
    table.add({kPhaseLabels.at(raw(phase)), format_bytes(bytes), format_share(bytes, live),
               format_bytes(at_peak), format_share(at_peak, peak)});
  }
  const bool is_all = profile.total.allocated.bytes == profile.clock;
  table.add(
      {is_all ? "Live" : "Live, of the objects that count", format_bytes(live), "", format_bytes(peak), ""});
  return table.text();
}

std::string findings_text(const Profile& profile, const profile::SourceTree& sources) {
  if (profile.findings.empty())
    return "No findings: nothing that the application could fix is large enough.\n";
  std::string text;
  std::size_t number = 0;
  for (const profile::Finding& finding : first_of(profile.findings, kFindingsShown)) {
    const profile::SiteProfile& site = profile.sites[finding.site];
    text += fmt::format("{}{}. {}\n   {}\n", number == 0 ? "" : "\n", number + 1, finding_title(finding.kind),
                        finding_problem(finding, profile));
    ++number;
    for (const auto& [line, code] : sources.excerpt(line_of(site), 0)) {
      text += fmt::format("     {} | {}\n", line, shortened(boost::trim_copy(code), kMaxNameShown));
    }
    text += fmt::format("   Kept by {}\n   {}\n   {}\n", chain_text(finding.kept_by), finding_advice(finding),
                        finding_saving(finding, profile));
  }
  if (profile.findings.size() > number)
    text += fmt::format("\n({} more are in --json)\n", profile.findings.size() - number);
  return text;
}

std::string table_text(const Profile& profile, WasteBy by, std::size_t rows) {
  switch (by) {
    case WasteBy::kClass: return classes_table(profile, rows);
    case WasteBy::kLine: return lines_table(profile, rows);
    case WasteBy::kContext: return contexts_table(profile, rows);
    case WasteBy::kHolder: return holders_table(profile, rows);
    case WasteBy::kObject: return objects_table(profile, rows);
    case WasteBy::kSite: break;
  }
  return sites_table(profile, rows);
}

}  // namespace

std::string profile_text(const Profile& profile, WasteBy by, std::size_t rows,
                         const profile::SourceTree& sources) {
  std::string text;
  if (profile.sites.empty()) {
    text = profile.clock == 0 ? "The trace holds no allocations.\n"
                              : "No object of the trace passes the filters.\n";
  } else {
    text = fmt::format("{}\n{}\nAverages over {} of allocation:\n{}", totals_text(profile),
                       findings_text(profile, sources), format_bytes(profile.clock),
                       table_text(profile, by, rows));
  }
  for (const std::string& note : caveats(profile.ending))
    text += fmt::format("Warning: {}\n", printable(note));
  return text;
}

std::string heap_view_text(const profile::HeapView& view, std::size_t rows, double least_share) {
  const Bytes live = view.bytes.total();
  const auto wasted = [&](const profile::Phases<Bytes>& bytes) {
    return view.has_uses ? format_bytes(bytes.wasted()) : "?";
  };
  std::string text = fmt::format("{} is live, in {}, after {} of allocation.\n", format_bytes(live),
                                 counted(view.objects, "object"), format_bytes(view.clock));
  if (live == 0) return text;
  text += view.has_uses ? fmt::format("{} ({}) is wasted: it will not be used again.\n", wasted(view.bytes),
                                      format_share(view.bytes.wasted(), live))
                        : "The trace has no uses, so what is wasted is not known.\n";

  Table tree({{"Retained"}, {"Share"}, {"Wasted"}, {"Objects"}, {"Dominator tree", Align::kLeft}});
  for (const profile::HeapView::Group& group : view.tree) {
    const Bytes bytes = group.retained.total();
    if (static_cast<double>(bytes) < least_share * static_cast<double>(live)) continue;
    tree.add(
        {format_bytes(bytes), format_share(bytes, live), wasted(group.retained), format_count(group.objects),
         fmt::format("{:{}}{} → {}", "", 2 * group.depth, shortened(reference_text(group), kMaxNameShown),
                     shortened(group.class_name, kMaxNameShown))});
  }
  text += '\n' + tree.text();

  Table holders({{"Keeps"}, {"Share"}, {"Objects"}, {"Holder of dead structures", Align::kLeft}});
  for (const profile::HeapView::Holder& holder : first_of(view.holders, rows)) {
    holders.add({format_bytes(holder.kept.bytes), format_share(holder.kept.bytes, live),
                 format_count(holder.kept.objects), holders_text(holder.references)});
    holders.add({"", "", "", "  kept by " + chain_text(holder.kept_by)});
    holders.add({"", "", "", "  chiefly " + objects_text(holder.class_name, holder.line)});
  }
  if (!view.holders.empty()) text += '\n' + holders.text();

  Table classes({{"Live"}, {"Share"}, {"Wasted"}, {"Objects"}, {"Class", Align::kLeft}});
  for (const auto& [name, objects, bytes] : first_of(view.classes, rows)) {
    classes.add({format_bytes(bytes.total()), format_share(bytes.total(), live), wasted(bytes),
                 format_count(objects), shortened(name, kMaxNameShown)});
  }
  return text + '\n' + classes.text() + rest_note(view.classes.size(), rows);
}

}  // namespace heapwright::report
