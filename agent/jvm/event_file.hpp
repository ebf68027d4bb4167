#pragma once

#include <array>
#include <future>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "heapwright/record/spool.hpp"

namespace heapwright::agent {

/// Gives why it failed, as a clause, or nothing.
std::string write_all(int file, std::string_view bytes);

/// Packs records into the blocks of PID.events and writes them, on another thread than the program's. One
/// thread at a time may call it.
class EventFile {
 public:
  explicit EventFile(int file) : file_(file) {}

  /// `thread` is the one whose records these are, or that they change to.
  void append(std::span<const record::Record> records, record::Identity thread);
  /// Starts to write all that was appended.
  void send();
  /// Waits for what was sent.
  void wait();

  // These two lag until `wait`, or the next `send`. Nothing is written after a failure.
  [[nodiscard]] Bytes size() const { return size_; }
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  struct Block {
    std::vector<record::Record> records;
    record::Identity last_thread = 0;
  };
  /// Enough to be worth starting a thread for.
  using Batch = std::array<Block, 8>;

  std::string write_sent();

  int file_;
  Batch filling_;
  std::size_t full_blocks_ = 0;
  Bytes size_ = 0;
  std::string failure_;

  // The other thread's, while there is one.
  Batch sent_;
  std::string packed_;
  std::future<std::string> written_;
};

}  // namespace heapwright::agent
