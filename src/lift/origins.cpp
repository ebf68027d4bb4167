#include "heapwright/lift/origins.hpp"

namespace heapwright::lift {

bool is_marked(const trace::Catalog& catalog, SiteId site, const Options& options) {
  const trace::Site& where = catalog.sites[site];
  return options.is_marked && (options.is_marked(catalog.frames[where.frame]) ||
                               options.is_marked(catalog.frames[where.application_frame]));
}

Origins::Origins(const trace::Catalog& catalog, const Options& options)
    : catalog_(catalog),
      options_(options),
      by_site_(catalog.sites.size()),
      by_frame_(catalog.frames.size(), kUnseen) {}

std::uint32_t Origins::of(SiteId site, TypeId type) {
  std::uint32_t& known = by_site_[raw(site)].origin;
  if (known != kUnseen && origins_[known].type == type) return known;
  const trace::Site& where = catalog_.sites[site];
  Origin origin{type};
  if (catalog_.frames[where.frame].application) origin.method = method_of(where.frame);
  origin.is_marked = is_marked(catalog_, site, options_);
  const auto [entry, is_new] = origin_numbers_.emplace(origin, origins_.size());
  if (is_new) origins_.push_back(origin);
  return known = entry->second;
}

std::uint32_t Origins::place_of(SiteId site) {
  std::uint32_t& known = by_site_[raw(site)].place;
  if (known != kUnseen) return known;
  const trace::Site& where = catalog_.sites[site];
  const std::tuple place(where.type, method_of(where.frame), catalog_.frames[where.frame].line);
  return known = place_numbers_.emplace(place, place_numbers_.size()).first->second;
}

std::uint32_t Origins::method_of(FrameId frame) {
  std::uint32_t& known = by_frame_[raw(frame)];
  if (known != kUnseen) return known;
  const std::string& name = catalog_.frames[frame].method;
  const auto [entry, is_new] = method_numbers_.emplace(name, methods_.size());
  if (is_new) methods_.push_back(name);
  return known = entry->second;
}

}  // namespace heapwright::lift
