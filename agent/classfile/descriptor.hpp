#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace heapwright::classfile {

/// A type is its descriptor, such as "I", "[J" or "Ljava/lang/String;", and is never empty.
inline bool is_reference(std::string_view type) { return type[0] == 'L' || type[0] == '['; }

/// How many stack or local slots a value takes.
inline unsigned slots(std::string_view type) {
  if (type[0] == 'V') return 0;
  return type[0] == 'J' || type[0] == 'D' ? 2 : 1;
}

struct Signature {
  explicit Signature(std::string_view descriptor);

  std::vector<std::string_view> parameters;
  std::string_view result;
  unsigned parameter_slots = 0;
};

/// "java/util/Map$Entry" as "java.util.Map$Entry". The two marks swap, as in the name of a hidden class.
std::string binary_name(std::string_view internal_name);

/// "[[I" as "int[][]", and "Ljava/lang/String;" as "java.lang.String".
std::string type_name(std::string_view type);

}  // namespace heapwright::classfile
