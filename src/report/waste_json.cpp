#include "heapwright/report/waste_json.hpp"

#include <fmt/format.h>

#include "heapwright/report/json.hpp"
#include "heapwright/report/waste_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using profile::Profile;

constexpr std::array kPhaseKeys{"lag", "use", "drag", "void"};

/// The library has no integers past 64 bits, so a larger area is text until `with_exact_areas`.
Json area_json(profile::Area area) {
  return area > UINT64_MAX ? Json(fmt::to_string(area)) : Json(static_cast<std::uint64_t>(area));
}

/// Takes the quotes off those areas. No name can look like one, since a quote within it is escaped.
std::string with_exact_areas(std::string_view document) {
  std::string text;
  while (!document.empty()) {
    const std::string_view line = document.substr(0, document.find('\n') + 1);
    document.remove_prefix(line.size());
    const std::string_view member = line.substr(line.find_first_not_of(' '));
    const auto is_quoted = [&](std::string_view key) {
      return member.substr(1).starts_with(key) && member.substr(key.size() + 1).starts_with("\": \"");
    };
    if (std::ranges::none_of(kPhaseKeys, is_quoted)) {
      text += line;
      continue;
    }
    const std::size_t open = line.find(": \"") + 2;
    const std::size_t close = line.rfind('"');
    text.append(line.substr(0, open))
        .append(line.substr(open + 1, close - open - 1))
        .append(line.substr(close + 1));
  }
  return text;
}

template <typename Amount>
Json phases_json(const profile::Phases<Amount>& phases) {
  Json json;
  for (const profile::Phase phase : profile::kPhases)
    json[kPhaseKeys.at(raw(phase))] = area_json(phases[phase]);
  return json;
}

Json joined_members(Json first, const Json& second) {
  first.update(second);
  return first;
}

Json place_json(const trace::Frame& frame) {
  const auto known = [](const std::string& name) { return name.empty() ? Json() : Json(name); };
  return {{"method", known(frame.method)},
          {"file", known(frame.file)},
          {"line", frame.line == 0 ? Json() : Json(frame.line)}};
}

Json frame_or_null(const trace::Frame& frame) { return frame.method.empty() ? Json() : place_json(frame); }

Json tally_json(const profile::Tally& tally) {
  Json json{{"objects", tally.allocated.objects}, {"bytes", tally.allocated.bytes}};
  json.update(phases_json(tally.waste));
  json["never_used_objects"] = tally.never_used.objects;
  json["bytes_at_peak"] = phases_json(tally.at_peak);
  return json;
}

Json chains_json(const std::vector<profile::KeptBy>& chains) {
  return array_of(chains, [](const profile::KeptBy& kept) {
    return Json{{"chain", kept.chain}, {"average_bytes", kept.bytes}};
  });
}

Json waste_site_json(const profile::SiteProfile& site) {
  Json json = joined_members({{"class", site.class_name}}, place_json(site.frame));
  json["application_frame"] = frame_or_null(site.application_frame);
  json.update(tally_json(site.tally));
  json["kept_by"] = chains_json(site.kept_by);
  return json;
}

Json finding_json(const profile::Finding& finding, const Profile& profile) {
  const profile::SiteProfile& site = profile.sites[finding.site];
  const Json what{{"kind", finding_id(finding.kind)}, {"site", finding.site}, {"class", site.class_name}};
  return joined_members(joined_members(what, place_json(line_of(site))),
                        {{"average_saving_bytes", finding.average_saving},
                         {"peak_saving_bytes", finding.peak_saving},
                         {"holders", finding.holders},
                         {"kept_by", finding.kept_by},
                         {"growth", finding.growth},
                         {"last_use_after", frame_or_null(finding.last_use_after)},
                         {"last_use_before", frame_or_null(finding.last_use_before)},
                         {"message", finding_text(finding, profile)},
                         {"advice", finding_advice(finding)}});
}

Json holder_json(const profile::Holder& holder) {
  const auto share = [](const profile::SiteShare& it) {
    return Json{{"site", it.site}, {"average_bytes", it.bytes}};
  };
  return {{"references", holder.references},
          {"average_bytes", holder.bytes},
          {"bytes_at_peak", holder.at_peak},
          {"kept_by", chains_json(holder.kept_by)},
          {"sites", array_of(holder.sites, share)}};
}

Json object_json(const profile::ObjectProfile& object) {
  return joined_members({{"id", raw(object.id)},
                         {"site", object.site},
                         {"bytes", object.size},
                         {"birth", object.birth},
                         {"first_use", or_null(object.first_use)},
                         {"last_use", or_null(object.last_use)},
                         {"death", object.death}},
                        phases_json(object.waste));
}

Json context_json(const profile::Context& context) {
  return joined_members({{"site", context.site},
                         {"frames", context.frames},
                         {"objects", context.allocated.objects},
                         {"bytes", context.allocated.bytes}},
                        phases_json(context.waste));
}

}  // namespace

std::string profile_json(const Profile& profile) {
  profile::Phases<Bytes> average;
  Json bands{{"width_bytes", profile.band_width}};
  for (const profile::Phase phase : profile::kPhases) {
    average[phase] = profile::average(profile.total.waste[phase], profile.clock);
    bands[kPhaseKeys.at(raw(phase))] = array_of(profile.bands, [&](const auto& band) { return band[phase]; });
  }
  Json json = tally_json(profile.total);
  json["average_bytes"] = phases_json(average);
  json["allocated_bytes"] = profile.clock;
  json["peak_live_bytes"] = profile.peak.live_bytes;
  json["complete"] = profile.ending.complete;
  json["warnings"] = caveats(profile.ending);
  json["snapshots"] = profile.snapshots;
  json["findings"] =
      array_of(profile.findings, [&](const auto& finding) { return finding_json(finding, profile); });
  json["holders"] = array_of(profile.holders, holder_json);
  json["sites"] = array_of(profile.sites, waste_site_json);
  json["classes"] = array_of(profile.classes, [](const auto& type) {
    return joined_members({{"name", type.name}}, tally_json(type.tally));
  });
  json["lines"] = array_of(profile.lines, [](const profile::LineProfile& line) {
    return joined_members(joined_members(place_json(line.frame), {{"class", line.main_class}}),
                          tally_json(line.tally));
  });
  json["top_objects"] = array_of(profile.objects, object_json);
  json["contexts"] = array_of(profile.contexts, context_json);
  json["frames"] = array_of(profile.frames, place_json);
  json["bands"] = std::move(bands);
  return with_exact_areas(json_document(json));
}

std::string heap_view_json(const profile::HeapView& view, const trace::Ending& ending) {
  using View = profile::HeapView;
  const auto phases = [&](const profile::Phases<Bytes>& bytes) {
    return view.has_uses ? phases_json(bytes) : Json();
  };
  const auto group = [&](const View::Group& it) {
    return Json{{"depth", it.depth},
                {"reference", it.reference.empty() ? Json() : Json(it.reference)},
                {"class", it.class_name},
                {"objects", it.objects},
                {"retained_bytes", it.retained.total()},
                {"phases", phases(it.retained)}};
  };
  const auto holder = [](const View::Holder& it) {
    return joined_members({{"references", it.references},
                           {"objects", it.kept.objects},
                           {"bytes", it.kept.bytes},
                           {"kept_by", it.kept_by},
                           {"class", it.class_name}},
                          place_json(it.line));
  };
  const auto type = [&](const View::Class& it) {
    return Json{{"name", it.name},
                {"objects", it.objects},
                {"bytes", it.bytes.total()},
                {"phases", phases(it.bytes)}};
  };
  return json_document({{"after_bytes", view.clock},
                        {"live_objects", view.objects},
                        {"live_bytes", view.bytes.total()},
                        {"phases", phases(view.bytes)},
                        {"tree", array_of(view.tree, group)},
                        {"holders", array_of(view.holders, holder)},
                        {"classes", array_of(view.classes, type)}},
                       ending);
}

}  // namespace heapwright::report
