#include "heapwright/dist/barrier.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace heapwright::dist {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Verdict verdict_on(std::string_view name) { return parse_barriers(name).at(0).verdict(); }

TEST(DesignSpace, GivesThePresetsThePapersInvariants) {
  EXPECT_EQ(verdict_on("c1").invariant, Invariant::kStrong);
  EXPECT_EQ(verdict_on("c2").invariant, Invariant::kStrong);
  EXPECT_EQ(verdict_on("c3").invariant, Invariant::kWeak);
  EXPECT_EQ(verdict_on("c4").invariant, Invariant::kWeak);
  EXPECT_FALSE(verdict_on("none").is_sound());
}

// Of the 63 choices of colours, the 32 with write:black are sound in all 6 forms. Of the other 31, 16 have
// read:grey, and 6 more have write:grey with read:white or write:white. Those are sound in 4 forms.
TEST(DesignSpace, HasAsManySoundBarriersAsCountedOnPaper) {
  EXPECT_EQ(design_space().size(), 63 * 6);
  EXPECT_EQ(parse_barriers("all").size(), 32 * 6 + 22 * 4);
  EXPECT_EQ(parse_barriers("all,unsound").size(), 63 * 6);
  EXPECT_EQ(parse_barriers("minimal").size(), 6 + 3 * 4);
}

TEST(DesignSpace, ReadsEachBarrierBackFromItsName) {
  for (const Barrier& barrier : design_space()) {
    EXPECT_THAT(parse_barriers(barrier.name()), ElementsAre(barrier));
    EXPECT_THAT(parse_barriers(barrier.spelling()), ElementsAre(barrier));
  }
  EXPECT_THAT(parse_barriers("Card / WRITE:white+gray / scan, C3/scan/card"),
              ElementsAre(Barrier{0, kGrey | kWhite, Action::kScan, Unit::kCard}));
}

TEST(DesignSpace, SaysWhatIsWrongWithAName) {
  const auto error = [](std::string_view text) { return testing::error_of([&] { parse_barriers(text); }); };
  EXPECT_THAT(error("c5"), HasSubstr("'c5' is not a barrier"));
  EXPECT_THAT(error("c1,"), HasSubstr("'' is not a barrier"));
  EXPECT_THAT(error("read:green"), HasSubstr("'green' is not white, grey or black"));
  EXPECT_THAT(error("scan/card"), HasSubstr("watches nothing"));
  EXPECT_THAT(error("c1/scan/shade"), HasSubstr("two actions"));
  EXPECT_THAT(error("c1/slot/card"), HasSubstr("two units"));
}

}  // namespace
}  // namespace heapwright::dist
