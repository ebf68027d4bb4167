// What tests/commands/{exports,ci}.test.js cannot arrange with a real JVM.
#include <gmock/gmock.h>

#include "heapwright/base/random.hpp"
#include "heapwright/profile/annotate.hpp"
#include "heapwright/profile/budget.hpp"
#include "heapwright/profile/diff.hpp"
#include "heapwright/report/baseline.hpp"
#include "heapwright/report/regressions.hpp"
#include "heapwright/report/sarif.hpp"
#include "heapwright/report/stacks.hpp"
#include "support/errors.hpp"

namespace heapwright::profile {
namespace {

using heapwright::testing::error_of;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

/// The sites of one class in one method, as lines and bytes.
Footprint method_with(const std::vector<std::pair<std::uint32_t, Bytes>>& lines) {
  Footprint run;
  for (const auto& [line, bytes] : lines) {
    run.sites.push_back({"byte[]", {"a.B.m", "B.java", line}, {{bytes, bytes}}});
    run.total += run.sites.back().amounts;
  }
  return run;
}

/// "10>12" for a site that moved, ">12" for a new one and "10>" for one that is gone.
std::vector<std::string> moves(const Footprint& before, const Footprint& after) {
  std::vector<std::string> texts;
  for (const SiteChange& site : compare_sites(before, after)) {
    texts.push_back(fmt::format("{}>{}", site.line_before ? std::to_string(*site.line_before) : "",
                                site.gone ? "" : std::to_string(site.frame.line)));
  }
  return texts;
}

TEST(StableName, DropsWhatIsNumberedAfresh) {
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {"a.B$$Lambda$14/0x00007f00c0a03000", "a.B$$Lambda/0x000000080100a000"},
           {"a.B$$Lambda$1.0x0800.run", "a.B$$Lambda$27.0x0abc.run"},
           {"a.B.lambda$main$0", "a.B.lambda$main$12"},
           {"a.B$1[]", "a.B$2[]"},
           {"a.B$1Local", "a.B$3Local"},
           {"jdk.proxy1.$Proxy0", "jdk.proxy2.$Proxy14"},
           {"a.B$MockitoMock$4xT9aQ1z.get", "a.B$MockitoMock$Zk0b77Lm.get"},
       }) {
    EXPECT_EQ(stable_name(one), stable_name(other));
  }
  EXPECT_EQ(stable_name("a.B$$Lambda$1/0x0800.run"), "a.B$$Lambda.run");
  EXPECT_EQ(stable_name("org.h2.Sha256$Block2.step1"), "org.h2.Sha256$Block2.step1");
  EXPECT_NE(stable_name("a.B$1"), stable_name("a.B"));
}

TEST(CompareSites, PairsLinesByOrderAndSize) {
  const Footprint before = method_with({{10, 1000}, {12, 100}});
  EXPECT_THAT(moves(before, method_with({{20, 10'000}, {22, 1000}})), ElementsAre("10>20", "12>22"));
  EXPECT_THAT(moves(before, method_with({{10, 7}, {12, 1000}, {15, 100}})),
              UnorderedElementsAre(">10", "10>12", "12>15"));
  EXPECT_THAT(moves(before, method_with({{10, 100}, {11, 500}})), ElementsAre("10>", ">11", "12>10"));
  EXPECT_THAT(moves(before, method_with({{11, 1000}, {14, 90'000}})), ElementsAre("12>14", "10>11"));
  EXPECT_THAT(moves(method_with({{10, 8}}), method_with({{10, 8}, {11, 8}})), ElementsAre(">11", "10>10"));
}

TEST(CompareSites, FindsTheOneInsertedLineWhateverTheShifts) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    std::vector<std::pair<std::uint32_t, Bytes>> before;
    std::vector<std::pair<std::uint32_t, Bytes>> after;
    const std::uint32_t inserted = random.below(8);
    std::uint32_t shift = 100;
    for (std::uint32_t index = 0; index < 8; ++index) {
      shift += static_cast<std::uint32_t>(random.below(5));
      after.emplace_back(index + shift, 1000 + 8 * random.below(100'000) + index);
      if (index != inserted) before.emplace_back(index + 1, after.back().second);
    }
    const auto changes = compare_sites(method_with(before), method_with(after));
    ASSERT_EQ(changes.size(), 8);
    EXPECT_EQ(changes[0].frame.line, after[inserted].first);
    EXPECT_EQ(changes[1].weight, 0);
  }
}

TEST(CompareSites, TakesAGeneratedMethodOfManyLines) {
  std::vector<std::pair<std::uint32_t, Bytes>> lines;
  for (std::uint32_t line = 1; line <= 30'000; ++line) lines.emplace_back(line, 16);
  const Footprint before = method_with(lines);
  lines.emplace_back(40'000, 16);
  EXPECT_EQ(moves(before, method_with(lines)).front(), ">40000");
}

TEST(Budgets, AreExceededOnlyPastTheLimit) {
  const auto passes = [](const char* growth, Bytes bytes) {
    const Budgets budgets{.growth = {parse_growth(growth)}};
    return judge(budgets, method_with({{1, bytes}}), method_with({{1, 1000}}), {}).passed();
  };
  for (const auto& [growth, limit] : std::vector<std::pair<const char*, Bytes>>{
           {"10%", 1100}, {"0.7%", 1007}, {"2,5 %", 1025}, {"0", 1000}, {"0%", 1000}, {"1K", 2024}}) {
    EXPECT_TRUE(passes(growth, limit)) << growth;
    EXPECT_FALSE(passes(growth, limit + 1)) << growth;
  }
  for (const char* text : {"10", "0.1", "", "%", "-5%", "nan%", "1,000%", "1.1x", "5%%", "lots"}) {
    EXPECT_THAT(error_of([&] { parse_growth(text); }), HasSubstr(fmt::format("'{}'", text)));
  }
}

constexpr std::string_view kHostile = "=</script>\"a\";b\n\x1b{0}[c](d) 7";

TEST(Baseline, KeepsEveryFigureAndName) {
  Footprint run = method_with({{3, 1ULL << 60}});
  run.sites[0].class_name = kHostile;
  run.ending = {.complete = false, .stop_reason = "it was killed", .exit_status = 137};
  run.filter = {{"a", "b]"}, {"c"}, true};
  run.conditions = {{"JVM", "17"}};
  const Footprint read = report::parse_baseline(report::baseline_json(run), "b.json");
  EXPECT_EQ(read.ending, run.ending);
  EXPECT_EQ(read.total, run.total);
  EXPECT_EQ(read.conditions, run.conditions);
  EXPECT_FALSE(read.has_waste);
  EXPECT_EQ(report::filter_flags(read.filter), "--only a,b] --exclude c --no-jdk");
  EXPECT_EQ(read.sites.at(0).class_name, kHostile);
  EXPECT_EQ(read.sites.at(0).frame, run.sites[0].frame);
  EXPECT_THAT(report::diff_text({}, read, 1),
              HasSubstr(R"("a";b\x0a\x1b{0}[c](d) 7 in a.B.m (B.java:3), new)"));
}

/// Three contexts, each with a third of a byte of drag on average, and a finding.
Profile hostile_profile() {
  const trace::Frame frame{std::string(kHostile), "../../etc/passwd", 4};
  Profile profile{.clock = 3, .sites = {{std::string(kHostile), frame}}, .frames = {frame}};
  profile.contexts.assign(3, {.frames = {0}, .waste = {.drag = 1}});
  profile.findings.push_back({});
  return profile;
}

TEST(CollapsedStacks, KeepNamesInOneFrameAndFractionsInTheTotal) {
  EXPECT_EQ(report::collapsed_stacks(hostile_profile(), report::Weight::kDrag),
            R"(\x3d</script>"a"\x3bb\x0a\x1b{0}[c](d) 7:4;\x3d</script>"a"\x3bb\x0a\x1b{0}[c](d)\x207 1)"
            "\n");
}

TEST(Sarif, MakesNoPlaceholderLinkOrPathOfAName) {
  const std::string log = report::sarif_log(hostile_profile(), {}, "my app.hwt");
  EXPECT_THAT(log, HasSubstr(R"(=</script>\"a\";b\\x0a\\x1b{{0}}[c] (d) 7 objects)"));
  EXPECT_THAT(log, HasSubstr(R"("uri": "my%20app.hwt")"));
  EXPECT_THAT(log, Not(HasSubstr(R"("uri": "..)")));
}

/// With a note on the first line, and "@" for the mark's start.
std::string marked(std::string_view source, const std::string& note = "n") {
  std::string text = mark_java(source, {{1, note}}).text;
  EXPECT_EQ(mark_java(text, {{1, note}}).text, text);
  EXPECT_EQ(mark_java(text, {}).text, source);
  return text.replace(text.rfind(kMark), kMark.size(), "@");
}

TEST(MarkJava, KeepsEveryOtherByte) {
  EXPECT_EQ(marked("a();"), "a();@n");
  EXPECT_EQ(marked("a(); \r\nb();\r\n"), "a(); @n\r\nb();\r\n");
  EXPECT_EQ(marked("a();\rb();"), "a();@n\rb();");
  EXPECT_EQ(marked("\xEF\xBB\xBF"
                   "a(\"\xE9\");\x1a"),
            "\xEF\xBB\xBF"
            "a(\"\xE9\");@n\x1a");
  EXPECT_EQ(marked("a(); // C:\\\n"), "a(); // C:\\@n\n");
  EXPECT_EQ(marked("a(\" // [heapwright] x\");"), "a(\" // [heapwright] x\");@n");
}

TEST(MarkJava, WaitsForTheEndOfATextBlockOrComment) {
  EXPECT_EQ(marked("a(\"\"\"\n \\\"\"\" // [heapwright] x\n\"\"\");\n"),
            "a(\"\"\"\n \\\"\"\" // [heapwright] x\n\"\"\");@line 1: n\n");
  EXPECT_EQ(marked("a(); /*/\n*/\n"), "a(); /*/\n*/@line 1: n\n");
  EXPECT_EQ(marked("a('\"', \"/*\", '\\''); // \"\"\"\nb();"), "a('\"', \"/*\", '\\''); // \"\"\"@n\nb();");
}

TEST(MarkJava, ReadsUnicodeEscapesAndWritesNone) {
  EXPECT_EQ(marked("a(\\uu0022\"\"\n\"\"\");"), "a(\\uu0022\"\"\n\"\"\");@line 1: n");
  EXPECT_EQ(marked("a(); // \\u000a /*\n*/"), "a(); // \\u000a /*\n*/@line 1: n");
  EXPECT_EQ(marked("a(); // \\\\u000a /*\nb();"), "a(); // \\\\u000a /*@n\nb();");
  EXPECT_EQ(marked("a();", "\\u000a\r\n\xC3\xA9*/"), "a();@?u000a???*/");
}

TEST(MarkJava, ReportsLinesWithoutCode) {
  const MarkedSource result = mark_java("\n// a\nb();\n", {{1, "n"}, {2, "n"}, {4, "n"}});
  EXPECT_EQ(result.text, "\n// a\nb();\n");
  EXPECT_THAT(result.missed, ElementsAre(1, 2, 4));
}

}  // namespace
}  // namespace heapwright::profile
