#include "heapwright/base/message.hpp"

#include <gmock/gmock.h>

namespace heapwright {
namespace {

using namespace std::string_literals;

struct Sample {
  std::uint16_t number = 0;
  std::string text;
  std::vector<std::uint64_t> list;
  std::optional<int> maybe;
  std::map<std::string, std::string> names;
  bool flag = true;

  bool operator==(const Sample&) const = default;
};

void members(auto& visit, Like<Sample> auto& sample) {
  visit(1, sample.number);
  visit(2, sample.text);
  visit(3, sample.list);
  visit(4, sample.maybe);
  visit(5, sample.names);
  visit(6, sample.flag);
}

TEST(Message, UsesTheWireFormatOfProtocolBuffers) {
  EXPECT_EQ(message::encode(Sample{150, "testing"}), "\x08\x96\x01\x12\x07testing\x30\x01");
}

TEST(Message, KeepsZerosEmptyEntriesAndNegativeNumbers) {
  for (const Sample& sample :
       {Sample{}, Sample{1, "a\0b"s, {0, UINT64_MAX}, 0, {{"", ""}, {"k", "v"}}, false},
        Sample{.maybe = -9}}) {
    EXPECT_EQ(message::decode<Sample>(message::encode(sample)), sample);
  }
}

TEST(Message, SkipsUnknownMembers) { EXPECT_EQ(message::decode<Sample>("\x7a\x02hi\x08\x05").number, 5); }

TEST(Message, RefusesAWrongTypeANumberTooLargeAndAShortString) {
  for (const char* bytes : {"\x0a\x01x", "\x08\x80\x80\x04", "\x12\x05hi"}) {
    EXPECT_THROW(message::decode<Sample>(bytes), message::Invalid);
  }
}

}  // namespace
}  // namespace heapwright
