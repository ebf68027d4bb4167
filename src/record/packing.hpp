#pragma once

// How records lie in PID.events: in blocks, packed to under half of their size. Writing the spool is much of
// the cost of recording, and a general compressor would cost more than it saves.

#include <span>
#include <string>

#include "heapwright/record/spool.hpp"

namespace heapwright::record {

struct BlockHeader {
  static constexpr std::size_t kMaxRecords = 1 << 13;

  std::uint32_t records;
  std::uint32_t bytes;   ///< That follow this.
  Identity last_thread;  ///< Whose records it ends with.
};

/// `unpack` may read this many bytes past a block.
inline constexpr std::size_t kUnpackPadding = 4;

/// Appends a block, with its header.
void pack(std::span<const Record> records, Identity last_thread, std::string& out);
void unpack(const char* bytes, std::span<Record> records);

}  // namespace heapwright::record
