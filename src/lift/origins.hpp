#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "heapwright/lift/options.hpp"
#include "heapwright/lift/types.hpp"

namespace heapwright::lift {

/// What an allocating statement says. Sites that agree on it share statements.
struct Origin {
  TypeId type = 0;
  std::uint32_t method = 0;  ///< The application's method that allocates, if one does.
  bool is_marked = false;

  auto operator<=>(const Origin&) const = default;
};

/// Whether the line that allocates is marked, or the application's line that led there.
bool is_marked(const trace::Catalog& catalog, SiteId site, const Options& options);

/// Numbers the origins of objects, and the names of methods. Method 0 is none.
class Origins {
 public:
  /// Both outlive this.
  Origins(const trace::Catalog& catalog, const Options& options);

  std::uint32_t of(SiteId site, TypeId type);
  /// A site that has a sampled stack is at the same place as its plain twin.
  std::uint32_t place_of(SiteId site);
  std::uint32_t method_of(FrameId frame);
  /// Never 0, which is for the body of a thread.
  std::uint32_t callee_of(FrameId frame) { return std::max(method_of(frame), 1U); }

  const Origin& operator[](std::uint32_t origin) const { return origins_[origin]; }
  [[nodiscard]] const std::string& method_name(std::uint32_t method) const { return methods_[method]; }

 private:
  static constexpr std::uint32_t kUnseen = ~std::uint32_t{0};

  struct Known {
    std::uint32_t origin = kUnseen;
    std::uint32_t place = kUnseen;
  };

  const trace::Catalog& catalog_;
  const Options& options_;
  std::vector<Known> by_site_;
  std::vector<std::uint32_t> by_frame_;
  std::vector<Origin> origins_;
  std::vector<std::string> methods_{"", "call"};
  std::map<Origin, std::uint32_t> origin_numbers_;
  std::map<std::string, std::uint32_t> method_numbers_{{"", 0}};
  std::map<std::tuple<ClassId, std::uint32_t, std::uint32_t>, std::uint32_t> place_numbers_;
};

}  // namespace heapwright::lift
