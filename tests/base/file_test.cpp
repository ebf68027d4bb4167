#include "heapwright/base/file.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace heapwright {
namespace {

namespace fs = std::filesystem;
using ::testing::EndsWith;
using testing::error_of;
using testing::ScratchFolder;

auto entries_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST(File, ReadsAFileOrADeviceOnlyUpToALimit) {
  ScratchFolder folder;
  const std::string text(100'000, 'a');
  const fs::path path = folder.write("a", text);
  EXPECT_EQ(read_file(path, text.size(), "a text"), text);
  EXPECT_THAT(error_of([&] { read_file(path, text.size() - 1, "a text"); }),
              ::testing::HasSubstr("a: a text is at most"));
  EXPECT_THAT(error_of([] { read_file("/dev/zero", 100, "a text"); }),
              ::testing::HasSubstr("a text is at most 100"));
}

TEST(File, ReadsWhatIsLeft) {
  ScratchFolder folder;
  File file = File::open(folder.write("a", "abcde"));
  std::string bytes(3, '-');
  EXPECT_EQ(file.read(bytes), 3);
  EXPECT_EQ(file.read(bytes), 2);
  EXPECT_EQ(bytes, "dec");
  EXPECT_EQ(file.read_at(1, bytes), 3);
  EXPECT_EQ(bytes, "bcd");
}

TEST(File, FailuresNameTheFileAndTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT(error_of([&] { File::open(folder.path() / "a"); }),
              EndsWith("/a: cannot open: No such file or directory"));
  EXPECT_THAT(error_of([&] { OutputFile(folder.path() / "a/b"); }),
              EndsWith("/a/b: cannot write: No such file or directory"));
  EXPECT_THAT(error_of([&] { OutputFile{folder.path()}; }), EndsWith("cannot write: Is a directory"));
}

TEST(File, AScratchFileHasNoName) {
  const ScratchFolder folder;
  File file = File::scratch(folder.path());
  file.write("abc");
  file.write_at(5, "f");
  EXPECT_EQ(file.size(), 6);
  EXPECT_EQ(entries_in(folder), 0);
}

TEST(OutputFile, LeavesTheEarlierFileWholeUntilCommitted) {
  ScratchFolder folder;
  const auto path = folder.write("a", "old");
  OutputFile(path).write("abandoned");
  OutputFile file(path);
  file.write("new");
  EXPECT_EQ(read_file(path), "old");
  file.commit();
  EXPECT_EQ(read_file(path), "new");
  EXPECT_EQ(entries_in(folder), 1);
}

TEST(OutputFile, WritesThroughALink) {
  ScratchFolder folder;
  const auto path = folder.write("a", "old");
  fs::create_symlink(path, folder.path() / "link");
  EXPECT_TRUE(is_symlink(folder.write("link", "new")));
  EXPECT_EQ(read_file(path), "new");
}

}  // namespace
}  // namespace heapwright
