#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <string>
#include <string_view>

namespace heapwright::lift {

/// Hands out identifiers that differ from each other, from MOP's words, and from all that a lifted program
/// declares for its own use.
class Names {
 public:
  /// The identifier nearest to `wish`, which may be any text.
  std::string claim(std::string_view wish);

 private:
  /// With the last suffix tried for each.
  boost::unordered_flat_map<std::string, std::uint32_t> taken_;
};

/// "C$D" for "a.b.C$D".
std::string_view short_class_name(std::string_view name);
/// "C.run" for "a.b.C.run".
std::string_view short_method_name(std::string_view name);

}  // namespace heapwright::lift
