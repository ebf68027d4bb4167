#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "heapwright/base/file.hpp"
#include "heapwright/record/spool.hpp"

namespace heapwright::record {

/// A JVM's events, read in blocks that stay in the processor's cache.
class RecordFile {
 public:
  static constexpr std::size_t kBlockSize = 1 << 13;

  /// What the file holds now. A record that is cut short is left out.
  explicit RecordFile(const File& file) : file_(file), count_(file.size() / sizeof(Record)) {}

  [[nodiscard]] std::uint64_t block_count() const { return (count_ + kBlockSize - 1) / kBlockSize; }

  /// Valid until the next call.
  std::span<const Record> block(std::uint64_t index) {
    const std::uint64_t first = index * kBlockSize;
    const std::size_t size = std::min<std::uint64_t>(kBlockSize, count_ - first) * sizeof(Record);
    const std::size_t read =
        file_.read_at(first * sizeof(Record), {reinterpret_cast<char*>(buffer_.data()), size});
    return {buffer_.data(), read / sizeof(Record)};
  }

 private:
  const File& file_;
  std::uint64_t count_;
  std::vector<Record> buffer_ = std::vector<Record>(kBlockSize);
};

}  // namespace heapwright::record
