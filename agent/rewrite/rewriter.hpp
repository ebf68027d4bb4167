#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "heapwright/record/settings.hpp"

namespace heapwright::rewrite {

struct Place {
  std::string_view owner;  ///< An internal name, as "java/util/Map".
  std::string_view method;
  std::string_view file;
  std::uint32_t line = 0;
  bool application = false;
};

/// Gives the numbers that rewritten code passes to hooks. It throws `Unrewritable` when it has none left.
class Registry {
 public:
  Registry() = default;
  Registry(const Registry&) = delete;
  Registry& operator=(const Registry&) = delete;
  virtual ~Registry() = default;

  /// `made` is the class of a `new`, or empty.
  virtual std::uint32_t add_site(const Place& place, std::string_view made) = 0;
  virtual std::uint32_t add_field(std::string_view owner, std::string_view name, std::string_view type) = 0;
  virtual std::uint32_t add_constant() = 0;
  /// `what` is a method or a class that has fewer hooks than it should, or none.
  virtual void report(const std::string& what, const std::string& loss) = 0;
  /// Told of each method of a class that an event method's name points to.
  virtual void add_method(const std::string& name, bool marked) = 0;
};

struct Origin {
  bool from_jdk = false;  ///< The boot or the platform loader defines it.
  bool hidden = false;
};

/// Which frames are logged.
struct Frames {
  bool calls = false;
  std::span<const std::string> event_methods;
};

/// The class with calls to hooks in it, or nothing if it must stay as it is.
std::optional<std::string> rewrite_class(std::string_view bytes, Origin origin, record::Detail detail,
                                         Registry& registry, Frames frames = {});

}  // namespace heapwright::rewrite
