#include <gmock/gmock.h>

#include "heapwright/report/info.hpp"
#include "heapwright/report/table.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(Table, AlignsColumnsAndSpellsOutControlCharacters) {
  Table table({{"Size"}, {"Name", Align::kLeft}, {"Note", Align::kLeft}});
  table.add({"1", "größer", "x"});
  table.add({"12345", "a\nb", ""});
  EXPECT_EQ(table.text(),
            " Size  Name    Note\n"
            "    1  größer  x\n"
            "12345  a\\x0ab\n");
}

TEST(Words, SharesNeverRoundToNothingOrEverything) {
  EXPECT_EQ(format_share(0, 0), "0%");
  EXPECT_EQ(format_share(1, 100'000), "<0.1%");
  EXPECT_EQ(format_share(42, 1000), "4.2%");
  EXPECT_EQ(format_share(372, 1000), "37%");
  EXPECT_EQ(format_share(996, 1000), "99.6%");
  EXPECT_EQ(format_share(99'999, 100'000), ">99.9%");
  EXPECT_EQ(format_share(5, 5), "100%");
}

TEST(Words, TimesTakeAFittingUnit) {
  EXPECT_EQ(format_time(12'300us), "12 ms");
  EXPECT_EQ(format_time(999'900us), "1.00 s");
  EXPECT_EQ(format_time(12'340ms), "12.3 s");
  EXPECT_EQ(format_time(119'800ms), "2 min 0 s");
}

TEST(Info, SaysWhyATraceIsIncompleteAndWhatItMerges) {
  heap::Summary summary;
  summary.header.merge_span = 4096;
  summary.ending = {.complete = false, .stop_reason = "the file is cut short", .warnings = {"Odd\x1b[2J."}};
  const std::string text = info_text(summary, 10);
  EXPECT_THAT(text, HasSubstr("incomplete: the file is cut short"));
  EXPECT_THAT(text, HasSubstr("within 4.00 KB"));
  EXPECT_THAT(text, HasSubstr("Warning: Odd\\x1b[2J."));
  EXPECT_THAT(info_json(summary), HasSubstr(R"("complete": false)"));
}

TEST(Info, SumsTheClassesThatItLeavesOut) {
  heap::Summary summary;
  summary.total.allocated = {6, 600};
  summary.classes = {{"Large", {{3, 300}}}, {"Middle", {{2, 200}}}, {"Small", {{1, 100}}}};
  const std::string text = info_text(summary, 1);
  EXPECT_THAT(text, HasSubstr("300 B    50%        3           0 B          0 B  (2 more"));
  EXPECT_THAT(text, Not(HasSubstr("Middle")));
}

}  // namespace
}  // namespace heapwright::report
