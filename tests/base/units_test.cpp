#include "heapwright/base/units.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace heapwright {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

TEST(Units, SizesAreReadAsForXmx) {
  EXPECT_EQ(parse_bytes("4096"), 4096);
  EXPECT_EQ(parse_bytes("512k"), 524288);
  EXPECT_EQ(parse_bytes("64MB"), 67108864);
  EXPECT_EQ(parse_bytes(" 64 MiB "), 67108864);
  EXPECT_EQ(parse_bytes("1.5g"), 1610612736);
  EXPECT_EQ(parse_bytes("1,5G"), 1610612736);
  EXPECT_EQ(parse_size("2.5x").resolve(1000), 2500);
  EXPECT_EQ(parse_size("1X").resolve(1001), 1001);
}

TEST(Units, BadSizesNameTheCause) {
  for (const char* text :
       {"", "m", "-1m", "12q", "1e9", "nan", "inf", "0", "0x", "1.5", "64mm", "9999999t"}) {
    EXPECT_THAT(error_of([&] { parse_size(text); }), HasSubstr("is not")) << text;
  }
  EXPECT_THAT(error_of([] { parse_size("1,024k"); }), HasSubstr("ambiguous"));
  EXPECT_THAT(error_of([] { parse_bytes("2x"); }), HasSubstr("in bytes"));
}

TEST(Units, Durations) {
  EXPECT_EQ(parse_duration("2").count(), 2000);
  EXPECT_EQ(parse_duration("250ms").count(), 250);
  EXPECT_EQ(parse_duration("1,5M").count(), 90000);
  EXPECT_THAT(error_of([] { parse_duration("soon"); }), HasSubstr("not a time"));
}

TEST(Units, Formats) {
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(1536), "1.50 KB");
  EXPECT_EQ(format_bytes(kMiB - 1), "1.00 MB");
  EXPECT_EQ(format_bytes(64 * kMiB), "64.0 MB");
  EXPECT_EQ(format_count(1234567), "1,234,567");
}

TEST(Units, CountsAreWholeNumbersInRange) {
  EXPECT_EQ(parse_count("0"), 0);
  EXPECT_EQ(parse_count("5,000,000"), 5000000);
  EXPECT_EQ(parse_count("18446744073709551615"), UINT64_MAX);
  for (const char* text : {"", "-1", "1.5", "1,5", "1e1", "5k", "0", "100", "18446744073709551616"}) {
    EXPECT_EQ(testing::error_of([&] { parse_count(text, 1, 99); }),
              fmt::format("'{}' is not a whole number from 1 to 99", text));
  }
  EXPECT_EQ(testing::error_of([] { parse_count("0", 1); }), "'0' is not a whole number from 1 up");
  EXPECT_THAT(testing::error_of([] { parse_count("18446744073709551616"); }), HasSubstr("from 0 to 18,446,"));
}

}  // namespace
}  // namespace heapwright
