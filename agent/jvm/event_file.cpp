#include "jvm/event_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "heapwright/record/packing.hpp"

namespace heapwright::agent {

std::string write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return "writing failed: " + std::generic_category().message(errno);
    bytes.remove_prefix(count);
  }
  return {};
}

void EventFile::append(std::span<const record::Record> records, record::Identity thread) {
  constexpr std::size_t kFull = record::BlockHeader::kMaxRecords;
  while (!records.empty()) {
    Block& block = filling_[full_blocks_];
    const auto part = records.first(std::min(records.size(), kFull - block.records.size()));
    block.records.insert(block.records.end(), part.begin(), part.end());
    block.last_thread = thread;
    records = records.subspan(part.size());
    if (block.records.size() == kFull && ++full_blocks_ == filling_.size()) send();
  }
}

void EventFile::send() {
  wait();
  std::swap(filling_, sent_);
  for (Block& block : filling_) block.records.clear();
  full_blocks_ = 0;
  // If the program has used up the threads, `wait` does the work.
  if (failure_.empty())
    written_ = std::async(std::launch::async | std::launch::deferred, &EventFile::write_sent, this);
}

void EventFile::wait() {
  if (!written_.valid()) return;
  failure_ = written_.get();
  size_ += packed_.size();
}

std::string EventFile::write_sent() {
  packed_.clear();
  for (const Block& block : sent_) {
    if (!block.records.empty()) record::pack(block.records, block.last_thread, packed_);
  }
  return write_all(file_, packed_);
}

}  // namespace heapwright::agent
