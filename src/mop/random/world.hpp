#pragma once

#include <string>
#include <vector>

#include "heapwright/base/random.hpp"
#include "heapwright/mop/program.hpp"

namespace heapwright::mop {

/// The declarations of a random program, which its statements draw on.
class RandomWorld {
 public:
  /// No array that its makers give is shorter.
  static constexpr std::uint32_t kLength = 4;

  explicit RandomWorld(std::uint64_t seed);

  /// One that is not in use, and may well be a keyword of some target.
  std::string fresh_name();
  template <typename List>
  const auto& pick(const List& list) {
    return list[random.below(static_cast<std::uint32_t>(list.size()))];
  }
  /// Of `types`.
  Type subtype_of(Type type);
  /// A call that makes such an object, with its slots filled to `depth`.
  [[nodiscard]] std::string make(Type type, const std::string& depth) const;
  /// The classes, the params, the table and the makers.
  std::string declarations();

  Random random;
  Program program;
  std::vector<Type> types;  ///< Every reference type in use.

 private:
  void add_field(std::uint32_t owner, Type type, bool is_static, bool is_weak);
  std::string maker(Type type);

  std::vector<std::string> unused_names_;
  std::vector<std::string> makers_;  // By place in `types`.
  std::uint32_t name_count_ = 0;
};

}  // namespace heapwright::mop
