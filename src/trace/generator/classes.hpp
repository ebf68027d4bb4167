#pragma once

// The classes of the generator's program. The layout obeys GarCoSim's size rule.

#include <array>
#include <cstdint>
#include <string_view>

#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::trace::generator {

inline constexpr Layout kLayout{.header_size = 16, .reference_size = 8, .alignment = 8};

struct Type {
  std::string_view name;
  std::uint8_t percent;  ///< Its share of the allocations.
  ClassKind kind;
  std::uint32_t references;  ///< Instances only. They come first, and then the primitive fields.
  std::uint32_t bytes;       ///< Of an instance's primitive fields, or of an array's element.
};

/// Type `n` is class `n + 1`, and is allocated at site `n + 1`.
inline constexpr std::array kTypes{
    Type{"java.lang.Object[]", 7, ClassKind::kReferenceArray, 0, kLayout.reference_size},
    Type{"app.WeakHandle", 2, ClassKind::kInstance, 2, 8},
    Type{"app.Point", 20, ClassKind::kInstance, 0, 8},
    Type{"app.Text", 16, ClassKind::kInstance, 1, 8},
    Type{"app.Node", 20, ClassKind::kInstance, 2, 8},
    Type{"app.Entry", 14, ClassKind::kInstance, 3, 8},
    Type{"app.Order", 6, ClassKind::kInstance, 6, 24},
    Type{"app.Session", 1, ClassKind::kInstance, 12, 48},
    Type{"byte[]", 12, ClassKind::kPrimitiveArray, 0, 1},
    Type{"long[]", 2, ClassKind::kPrimitiveArray, 0, 8},
};
inline constexpr std::uint32_t kObjectArray = 0;
inline constexpr std::uint32_t kWeakHandle = 1;  ///< Its slot 0 is weak.

/// The types and their sites, with `statics` static fields and `threads` threads.
Catalog make_catalog(std::uint32_t statics, std::uint32_t threads);

}  // namespace heapwright::trace::generator
