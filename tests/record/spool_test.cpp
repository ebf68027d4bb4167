#include <gmock/gmock.h>

#include <cstring>

#include "heapwright/base/random.hpp"
#include "heapwright/record/jvm_support.hpp"
#include "heapwright/record/notes.hpp"
#include "heapwright/record/record_file.hpp"
#include "support/scratch_folder.hpp"

namespace heapwright::record {
namespace {

using ::testing::HasSubstr;
using ::testing::Optional;

TEST(Spool, GivesBackItsWholeBlocks) {
  Random random(3);
  const auto word = [&](unsigned bits) {
    const std::uint32_t most = ~0U >> (32 - bits);
    return random.below(8) == 0 ? most : random.below(most) >> random.below(bits);
  };
  std::vector<Record> records(BlockHeader::kMaxRecords);
  for (Record& record : records)
    record = {static_cast<Kind>(random.below(26)), word(24), word(31), word(31), word(32)};
  std::string bytes;
  for (Identity thread = 1; thread <= 3; ++thread) pack(records, thread, bytes);
  bytes.pop_back();

  testing::ScratchFolder folder;
  const File file = File::open(folder.write("1.events", bytes));
  const RecordFile spooled(file);
  ASSERT_EQ(spooled.block_count(), 2);
  RecordFile::Block block;
  spooled.read(1, block);
  EXPECT_EQ(block.first, records.size());
  EXPECT_EQ(block.last_thread, 2);
  ASSERT_EQ(block.records.size(), records.size());
  EXPECT_EQ(std::memcmp(block.records.data(), records.data(), records.size() * sizeof(Record)), 0);
}

TEST(Spool, NamesBecomeUtf8) {
  EXPECT_EQ(from_modified_utf8("a\xc0\x80é"), std::string("a\0é", 4));
  EXPECT_EQ(from_modified_utf8("\xed\xa0\xb4\xed\xb4\x9e!"), "𝄞!");
  EXPECT_EQ(from_modified_utf8("\xed\xa0\xb4!"), "\ufffd!");
}

TEST(JvmSupport, RefusesOtherJvmsByName) {
  EXPECT_EQ(unsupported_jvm("OpenJDK 64-Bit Server VM", "17"), std::nullopt);
  EXPECT_EQ(unsupported_jvm("Java HotSpot(TM) 64-Bit Server VM", "25"), std::nullopt);
  for (const std::string version : {"1.8", "11", "26", ""}) {
    EXPECT_THAT(unsupported_jvm("OpenJDK 64-Bit Server VM", version),
                Optional(HasSubstr("Java " + version + " cannot")));
  }
  for (const char* name : {"Eclipse OpenJ9 VM", "OpenJDK 64-Bit Zero VM", "OpenJDK Server VM"}) {
    EXPECT_THAT(unsupported_jvm(name, "21"), Optional(HasSubstr(name)));
  }
}

TEST(JvmSupport, JudgesAFlagByItsLastSetting) {
  std::vector<std::string> arguments = required_flags();
  arguments.insert(arguments.end(), {"-Xmx1g", "-Dkey=value", "-XX:+UseBiasedLocking"});
  EXPECT_THAT(unsupported_flag(arguments), Optional(HasSubstr("-XX:+UseBiasedLocking cannot")));
  arguments.emplace_back("-XX:-UseBiasedLocking");
  EXPECT_EQ(unsupported_flag(arguments), std::nullopt);
  EXPECT_EQ(users_flags(arguments), "-Xmx1g -XX:+UseBiasedLocking -XX:-UseBiasedLocking");
}

}  // namespace
}  // namespace heapwright::record
