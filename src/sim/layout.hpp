#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "heapwright/trace/source.hpp"

namespace heapwright::sim {

/// How objects are laid out. All but the first are HotSpot's, and align objects to 8 bytes.
enum class ObjectLayout : std::uint8_t {
  kTraced,
  kUncompressed,  ///< A 12-byte header and 8-byte references.
  kCompressed,    ///< A 12-byte header and 4-byte references.
  kCompact,       ///< An 8-byte header and 4-byte references.
};
inline constexpr std::array<std::string_view, 4> kLayoutNames{"traced", "uncompressed", "compressed",
                                                              "compact"};

/// The trace's own layout or, if it states none, GarCoSim's: a 16-byte header and 8-byte references.
inline trace::Layout known_layout(const trace::Header& header) {
  return header.layout.reference_size != 0 ? header.layout : trace::Layout{16, 8, 1};
}

/// The same trace as if its objects had another layout: sizes and the offsets of references change.
trace::Opener with_layout(trace::Opener open, ObjectLayout layout);

}  // namespace heapwright::sim
