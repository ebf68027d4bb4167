// The rewriter on more code than a test program runs, with the JVM's verifier as the judge.

#include "rewrite/rewriter.hpp"

#include "classfile/bytes.hpp"
#include "command.hpp"
#include "heapwright/base/random.hpp"

namespace heapwright::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Lt;
using ::testing::SizeIs;

class Rewriter : public CommandTest {};

TEST_P(Rewriter, SatisfiesTheVerifierOnTheJdkAndOnOldLibraries) {
  const std::string java =
      "java -Xmx256m -Xverify:all -cp \"$JAR\":/usr/share/java/xalan2.jar app.LinkAll "
      "jrt:/java.base jar:file:/usr/share/java/xalan2.jar";
  const std::string plain = shell(java).out;
  ASSERT_GT(std::stoi(plain), 6000);
  const Outcome outcome = shell("heapwright record -o t.hwt --calls -- " + java);
  EXPECT_EQ(outcome.out, plain);
  // Only a few methods that fill tables of data are too long for hooks.
  EXPECT_THAT(census().ending.warnings, AllOf(SizeIs(Lt(10)), Each(HasSubstr("64 KB"))));
}

ON_EACH_JDK(Rewriter);

struct Counter : rewrite::Registry {
  std::uint32_t add_site(const rewrite::Place& /*place*/, std::string_view /*made*/) override {
    return ++last;
  }
  std::uint32_t add_field(std::string_view /*owner*/, std::string_view /*name*/,
                          std::string_view /*type*/) override {
    return ++last;
  }
  std::uint32_t add_constant() override { return ++last; }
  void report(const std::string& /*what*/, const std::string& /*loss*/) override { ++reports; }
  void add_method(const std::string& /*name*/, bool /*marked*/) override {}

  std::uint32_t last = 0;
  int reports = 0;
};

/// The rewriter sees a class before the JVM has checked it.
TEST(DamagedClasses, AreReportedAndCrashNothing) {
  const std::string sound =
      read_file(std::filesystem::path(PROGRAMS_JAR).parent_path() / "classes/app/Workout.class");
  Counter counter;
  ASSERT_TRUE(rewrite::rewrite_class(sound, {}, record::Detail::kUses, counter));
  ASSERT_EQ(counter.reports, 0);
  Random random(5);
  for (int round = 0; round < 3000; ++round) {
    std::string bytes = sound;
    for (int count = 0; count < 3; ++count)
      bytes[random.below(bytes.size())] = static_cast<char>(random.below(256));
    try {
      rewrite::rewrite_class(bytes, {}, record::Detail::kUses, counter, {.calls = round % 2 == 0});
    } catch (const classfile::Unrewritable&) {
      ++counter.reports;
    }
  }
  EXPECT_GT(counter.reports, 500);
}

}  // namespace
}  // namespace heapwright::testing
