#pragma once

// The payloads of the chunks that hold no events. The decoders throw `Malformed` or `message::Invalid`.

#include <array>
#include <string>
#include <string_view>

#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::trace::native {

std::string encode_header(const Header& header);
Header decode_header(std::string_view payload);

struct Trailer {
  Ending ending;
  std::uint64_t event_count = 0;  ///< Shows a chunk missing just before the end.
};

std::string encode_ending(const Trailer& trailer);
Trailer decode_ending(std::string_view payload);

class DefinitionEncoder {
 public:
  /// One chunk's worth of the entries that no earlier call covered, or nothing if there are none.
  std::string encode_new(const Catalog& catalog);

 private:
  std::array<std::uint32_t, 5> next_{1, 1, 1, 1, 1};
};

void decode_definitions(std::string_view payload, Catalog& catalog);

}  // namespace heapwright::trace::native
