#include "heapwright/base/text.hpp"

#include <gmock/gmock.h>

namespace heapwright {
namespace {

TEST(Text, BytesThatAreNotUtf8AreReplaced) {
  EXPECT_TRUE(is_utf8("größe"));
  EXPECT_FALSE(is_utf8("gr\xf6"));
  EXPECT_EQ(to_utf8("größe"), "größe");
  EXPECT_EQ(to_utf8("a\xffz"), "a\uFFFDz");
  EXPECT_EQ(to_utf8("a\xe2\x82"), "a\uFFFD");
}

TEST(Text, AByteOrderMarkIsSkippedOnlyAtTheStart) {
  EXPECT_EQ(without_byte_order_mark("\uFEFFz"), "z");
  EXPECT_EQ(without_byte_order_mark("z\uFEFF"), "z\uFEFF");
  EXPECT_EQ(without_byte_order_mark("\xef\xbb"), "\xef\xbb");
}

TEST(Text, ControlCharactersAreSpelledOut) { EXPECT_EQ(printable("é\033[2J\n\x7f"), "é\\x1b[2J\\x0a\\x7f"); }

}  // namespace
}  // namespace heapwright
