#include "heapwright/base/file.hpp"

#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "heapwright/base/error.hpp"
#include "heapwright/base/units.hpp"

namespace heapwright {
namespace {

namespace fs = std::filesystem;

/// Repeats `step(done)`, a read or a write, until `size` bytes are done or it reports the end.
template <typename Step>
std::size_t transfer(std::size_t size, const std::string& name, std::string_view verb, Step step) {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = step(done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail("{}: cannot {}: {}", name, verb, last_system_error());
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  return done;
}

fs::path draft_name(const fs::path& target) {
  return target.parent_path() / fmt::format(".heapwright-{}-{}.part", getpid(), fs::hash_value(target));
}

/// Only root may give a file away, and some file systems have no modes, so neither failure is an error.
void inherit_access(int descriptor, const fs::path& replaced) {
  struct stat status {};
  if (stat(replaced.c_str(), &status) != 0) return;
  const bool same_group = fchown(descriptor, status.st_uid, status.st_gid) == 0 ||
                          fchown(descriptor, static_cast<uid_t>(-1), status.st_gid) == 0;
  // Another group gets no more than everybody has.
  fchmod(descriptor, status.st_mode & (same_group ? 0777 : 0707 | (status.st_mode & 07) << 3));
}

}  // namespace

File File::open(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("{}: cannot open: {}", path.string(), last_system_error());
  return {descriptor, path.string()};
}

File File::scratch(const fs::path& folder) {
  std::string name = folder / ".heapwright-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) fail("{}: cannot make a scratch file: {}", folder.string(), last_system_error());
  unlink(name.c_str());
  return {descriptor, fmt::format("a scratch file in {}", folder.string())};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::size_t File::read(std::span<char> buffer) {
  return transfer(buffer.size(), name_, "read",
                  [&](std::size_t done) { return ::read(descriptor_, &buffer[done], buffer.size() - done); });
}

std::size_t File::read_at(std::uint64_t offset, std::span<char> buffer) const {
  return transfer(buffer.size(), name_, "read", [&](std::size_t done) {
    return pread(descriptor_, &buffer[done], buffer.size() - done, static_cast<off_t>(offset + done));
  });
}

void File::write(std::string_view bytes) {
  transfer(bytes.size(), name_, "write",
           [&](std::size_t done) { return ::write(descriptor_, &bytes[done], bytes.size() - done); });
}

void File::write_at(std::uint64_t offset, std::string_view bytes) {
  transfer(bytes.size(), name_, "write", [&](std::size_t done) {
    return pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
  });
}

std::uint64_t File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("{}: cannot read: {}", name_, last_system_error());
  return static_cast<std::uint64_t>(status.st_size);
}

std::string read_file(const fs::path& path) {
  File file = File::open(path);
  std::string bytes(file.size(), '\0');
  bytes.resize(file.read(bytes));
  return bytes;
}

std::string read_file(const fs::path& path, std::uint64_t most_bytes, std::string_view kind) {
  return read_file(File::open(path), most_bytes, kind);
}

std::string read_file(File file, std::uint64_t most_bytes, std::string_view kind) {
  const std::uint64_t size = file.size();
  std::string bytes;
  std::array<char, 64 * kKiB> buffer{};
  while (const std::size_t count = file.read(buffer)) {
    if (std::max<std::uint64_t>(size, bytes.size() + count) > most_bytes) {
      fail("{}: {} is at most {}", file.name(), kind, format_bytes(most_bytes));
    }
    bytes.reserve(size);
    bytes.append(buffer.data(), count);
  }
  return bytes;
}

bool is_pipe(const fs::path& path) {
  std::error_code ignored;
  return is_other(path, ignored);
}

bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

OutputFile::OutputFile(const fs::path& path) : file_(create(path)) {}

File OutputFile::create(const fs::path& path) {
  std::error_code ignored;
  const auto status = fs::status(path, ignored);
  int descriptor = -1;
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    descriptor = ::open(path.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    target_ = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    descriptor = ::open(target_.parent_path().c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == EOPNOTSUPP) {  // NFS, for one, has no nameless files.
      draft_ = draft_name(target_);
      descriptor = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    if (descriptor >= 0) inherit_access(descriptor, target_);
  }
  if (descriptor < 0) fail("{}: cannot write: {}", path.string(), last_system_error());
  return {descriptor, path.string()};
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::commit() {
  if (target_.empty()) return;
  bool named = !draft_.empty();
  if (!named) {
    draft_ = draft_name(target_);
    const auto self = fmt::format("/proc/self/fd/{}", file_.descriptor());
    named = linkat(AT_FDCWD, self.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }
  if (!named || rename(draft_.c_str(), target_.c_str()) != 0) {
    fail("{}: cannot write: {}", file_.name(), last_system_error());
  }
  draft_.clear();
}

}  // namespace heapwright
