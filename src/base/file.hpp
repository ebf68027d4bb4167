#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace heapwright {

/// An open file whose failures are `Error`s that name it.
class File {
 public:
  static File open(const std::filesystem::path& path);
  /// A file with no name in `folder`, which is gone once closed, however the process ends.
  static File scratch(const std::filesystem::path& folder);

  /// Owns `descriptor`. `name` is for messages.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  /// Fills `buffer`, or as much of it as the file has left. Returns the count.
  std::size_t read(std::span<char> buffer);
  [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> buffer) const;
  void write(std::string_view bytes);
  void write_at(std::uint64_t offset, std::string_view bytes);

  /// Zero for a pipe.
  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
  std::string name_;
};

std::string read_file(const std::filesystem::path& path);
/// For what a user gives, which may be a pipe or of any size. `kind` is for the refusal: "a study file".
std::string read_file(const std::filesystem::path& path, std::uint64_t most_bytes, std::string_view kind);
std::string read_file(File file, std::uint64_t most_bytes, std::string_view kind);

/// Also true of a device, since it too can be read only once.
bool is_pipe(const std::filesystem::path& path);
/// In any letter case. `extension` has its dot.
bool has_extension(const std::filesystem::path& path, const char* extension);

/// A file that takes its name only on `commit`, so a command that fails or is killed leaves an earlier file
/// whole. A device or a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes) { file_.write(bytes); }
  void commit();

 private:
  File create(const std::filesystem::path& path);

  std::filesystem::path target_;  // Empty when written directly.
  std::filesystem::path draft_;   // The name that the file has before `commit`, if it has one.
  File file_;
};

}  // namespace heapwright
