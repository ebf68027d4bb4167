#pragma once

#include <vector>

#include "heapwright/base/file.hpp"
#include "heapwright/record/packing.hpp"

namespace heapwright::record {

/// A JVM's events, as far as their blocks are whole now. Any thread may read a block.
class RecordFile {
 public:
  struct Block {
    std::uint64_t first = 0;  ///< How many records come before it.
    Identity last_thread = 0;
    std::vector<Record> records;
    std::string packed;
  };

  explicit RecordFile(const File& file);

  [[nodiscard]] std::size_t block_count() const { return places_.size(); }
  void read(std::size_t index, Block& block) const;

 private:
  struct Place {
    std::uint64_t offset;
    std::uint64_t first;
    BlockHeader header;
  };

  const File& file_;
  std::vector<Place> places_;
};

}  // namespace heapwright::record
