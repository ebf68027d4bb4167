#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heapwright/base/file.hpp"
#include "heapwright/bench/records.hpp"

namespace heapwright::bench {

/// In a study's folder. Under `mpirun` each rank but the first writes a part, which this takes in later.
std::filesystem::path journal_path(const std::filesystem::path& folder);
std::filesystem::path part_path(const std::filesystem::path& folder, std::size_t rank);
std::vector<std::filesystem::path> parts_in(const std::filesystem::path& folder);

/// All that a study's folder, or its journal alone, holds. It has a plan.
Records read_records(const std::filesystem::path& path);

/// A file of records, which is locked against other studies while it is open.
class Journal {
 public:
  /// Creates it if need be.
  explicit Journal(const std::filesystem::path& path);

  /// Its whole lines.
  [[nodiscard]] std::string text() const;
  /// The line is on disk when this returns. It takes the place of one that was cut short.
  void append(const std::string& line);
  /// Empties it, having kept a copy beside it.
  void start_afresh();

 private:
  File file_;
  std::uint64_t end_ = 0;
};

}  // namespace heapwright::bench
