#include "heapwright/profile/site_table.hpp"

#include <algorithm>

namespace heapwright::profile {
namespace {

auto place_of(const trace::Frame& frame) {
  return std::tuple<std::string_view, std::string_view, std::uint32_t>(frame.method, frame.file, frame.line);
}

}  // namespace

SiteTable::SiteTable(const heap::Summary& summary, Filter filter) : filter_(std::move(filter)) {
  for (SiteIndex index = 0; index < summary.sites.size(); ++index) {
    const heap::SiteUsage& site = summary.sites[index];
    indexes_[{site.class_name, place_of(site.frame), place_of(site.application_frame)}] = index;
  }
}

SiteIndex SiteTable::find(const trace::Catalog& catalog, SiteId id) const {
  const trace::Class& type = catalog.class_of(id);
  const trace::Frame& frame = catalog.frames[catalog.sites[id].frame];
  const trace::Frame& line = catalog.frames[catalog.sites[id].application_frame];
  const auto matches = [&](const std::string& text) {
    const auto in = [&](const std::string& name) { return name.find(text) != std::string::npos; };
    return in(type.name) || in(frame.method) || in(line.method);
  };
  const bool is_array = type.kind != trace::ClassKind::kInstance;
  if ((!filter_.only.empty() && std::ranges::none_of(filter_.only, matches)) ||
      std::ranges::any_of(filter_.exclude, matches) ||
      (filter_.no_jdk && !(is_array ? frame.application : type.application))) {
    return kLeftOut;
  }
  const std::string_view name = type.name.empty() ? heap::kUnknownClass : std::string_view(type.name);
  const auto found = indexes_.find({name, place_of(frame), place_of(line)});
  return found == indexes_.end() ? kLeftOut : found->second;
}

}  // namespace heapwright::profile
