#include <gmock/gmock.h>

#include "heapwright/base/random.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "heapwright/trace/memory.hpp"
#include "heapwright/trace/text/class_file.hpp"
#include "heapwright/trace/text/line_scanner.hpp"
#include "heapwright/trace/text/reader.hpp"
#include "heapwright/trace/text/writer.hpp"
#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace heapwright::trace::text {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::string_view kDialect =
    "% Every operation.\n"
    "a T70 O900 S40 N2 C3\n"
    "+ T70 O900\n"
    "x T70 L1\n"
    "a N0 S17 O5 T0\n"
    "w T0 P900 #1 O5 F24 S8 V1\n"
    "x L0\n"
    "c T0 C3 #0 O5 F16 S8 V0\n"
    "c C3 I16 O0\n"
    "r T70 O900 F16 S4 V0\n"
    "r T70 O900 I2 S4 V0\n"
    "r T70 C3 F16 S8 V1\n"
    "s T0 P5 F16 S1 V0\n"
    "s T0 O5 F9 F16 S1 V0\n"
    "- T70 O900\n";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string out;
  for (std::size_t found = 0; (found = text.find(from)) != std::string_view::npos;
       text.remove_prefix(found + from.size())) {
    out.append(text.substr(0, found)).append(to);
  }
  return out.append(text);
}

std::string packed(std::string_view text, Compression compression) {
  std::string bytes;
  OutputStream([&](std::string_view more) { bytes += more; }, compression).write(text, true);
  return bytes;
}

std::string text_of(Source& source, Dialect dialect = Dialect::kFull) {
  std::string text;
  OutputStream stream([&](std::string_view more) { text += more; }, Compression::kNone);
  write(source, stream, dialect);
  return text;
}

class TextTrace : public ::testing::Test {
 protected:
  Opener opener(std::string_view text) {
    return heap::keep_zombies(
        [path = folder_.write("a.trace", text)](Parts /*parts*/) { return open(path); });
  }
  MemoryTrace read(std::string_view text) { return MemoryTrace::read(*open(folder_.write("a.trace", text))); }
  heap::Summary summary(std::string_view text) { return heap::summarize(opener(text)); }
  std::string error_in(std::string_view text) {
    return testing::error_of([&] { opener(text); });
  }

  testing::ScratchFolder folder_;
};

TEST_F(TextTrace, ReadsTheWholeDialect) {
  const ThreadId first{1};
  const ThreadId second{2};
  const ObjectId parent{1};
  const ObjectId child{2};
  const MemoryTrace trace = read(kDialect);
  const std::vector<Event> expected{
      Event::allocate(first, parent, SiteId{1}, 40, 2),
      Event::root_add(first, parent),
      Event::allocate(second, child, SiteId::kNone, 17, 0),
      Event::store(second, parent, 1, child, kVolatile),
      Event::static_store(second, StaticId{1}, child),
      Event::static_store(ThreadId::kNone, StaticId{2}, ObjectId::kNull),
      {Op::kRead, 0, first, parent, 0, 16, 0, 4},
      Event::use(first, parent),
      {Op::kRead, kVolatile, first, ObjectId::kNull, 0, 16, 1, 8},
      {Op::kWrite, 0, second, child, 0, 16, 0, 1},
      {Op::kWrite, 0, second, child, 0, 16, 0, 1},
      Event::root_drop(first, parent),
  };
  EXPECT_EQ(trace.events, expected);
  EXPECT_EQ(trace.catalog.threads[first].name, "T70");
  EXPECT_EQ(trace.catalog.class_of(SiteId{1}).name, "C3");
  EXPECT_EQ(trace.ending, Ending{});
}

TEST_F(TextTrace, HowTheFileWasSavedChangesNothing) {
  std::string upper(kDialect);
  std::string lower(kDialect);
  for (char& letter : upper) letter = static_cast<char>(std::toupper(letter));
  for (char& letter : lower) letter = static_cast<char>(std::tolower(letter));
  const std::size_t half = kDialect.size() / 2;
  const auto in_two_frames = [&](Compression compression) {
    return packed(kDialect.substr(0, half), compression) + packed(kDialect.substr(half), compression);
  };
  const auto clean = read(kDialect).events;
  for (const std::string& text :
       {replaced(kDialect, "\n", "\r\n"), "\xef\xbb\xbf" + lower, upper, replaced(kDialect, " ", "\t"),
        replaced(kDialect, "\n", "  \n\n \t"), replaced(kDialect, "\n", " % a note\n"),
        replaced(kDialect, " O", " O000000000"), std::string(kDialect.substr(0, kDialect.size() - 1)),
        in_two_frames(Compression::kGzip), in_two_frames(Compression::kZstd)}) {
    EXPECT_EQ(read(text).events, clean) << text;
  }
}

TEST_F(TextTrace, ABadLineIsNamedWithItsCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"q T1 O1", "unknown operation 'q'"},
      {"# note", "unknown operation '#': a comment begins with %"},
      {"\033[2J", "unknown operation '\\x1b[2J'"},
      {"+ O1", "operation '+' is missing attribute T"},
      {"a T1 O2 S16", "operation 'a' is missing attribute N"},
      {"c T1 C1 O1", "operation 'c' is missing attribute F"},
      {"x T1", "operation 'x' is missing attribute L"},
      {"w T1 P1 #2 O1", "slot 2 is out of range: the object has 2 reference slots"},
      {"w T1 P1 #0 O2", "unknown object 2"},
      {"s T1 P7 F8", "unknown object 7"},
      {"- T1 O2", "unknown object 2"},
      {"+ T1 O0", "object 0 is null"},
      {"a T1 O0 S16 N0", "object 0 is null"},
      {"a T1 O1 S16 N0", "object 1 is allocated twice"},
      {"a T1 O2 S0 N0", "an object cannot have a size of 0"},
      {"a T1 O2 S16 N50000", "50000 slots cannot fit in an object of 16 bytes"},
      {"a T1 O2 S99999999999999999999 N0", "in 'S99999999999999999999', the size is over the limit"},
      {"a T1 O2 S99999999999 N4294967297", "in 'N4294967297', the number of slots is over the limit"},
      {"a T1 O2 S-16 N0", "in 'S-16', S must be joined to a whole number"},
      {"a T1 O2 S1,024 N0", "in 'S1,024', S must be joined to a whole number"},
      {"a T1 O2 S 16 N0", "in 'S', S must be joined to a whole number"},
      {"r T1 O1 F8 S4294967296", "a field of 4294967296 bytes is over the limit"},
      {"% old Mac\r+ T1 O1", "a carriage return is inside the line"},
      {std::string(70000, ' '), "the line is longer than the limit"},
      {std::string(3 << 20, 'a'), "the line is longer than the limit"},
  };
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(error_in("% top\n\na T1 O1 S32 N2\n" + line + "\nq\n"),
                HasSubstr("a.trace: line 4: " + cause));
  }
  EXPECT_THAT(error_in("\xff\xfe%"), HasSubstr("line 1: the file is in UTF-16"));
}

TEST_F(TextTrace, LinesAreCountedAcrossBlocks) {
  std::string text = "a T1 O1 S32 N2\n+ T1 O1\n";
  for (int pair = 0; pair < 60000; ++pair) text += "r T1 O1 F16 S8 V0\n% a comment between the events\n";
  EXPECT_THAT(error_in(text + "w T1 P1 #9 O0"), HasSubstr("line 120003: slot 9"));
  EXPECT_THAT(error_in(packed(text + "?", Compression::kZstd)), HasSubstr("line 120003: unknown operation"));
}

TEST_F(TextTrace, DamagedCompressionIsRefused) {
  for (const auto compression : {Compression::kGzip, Compression::kZstd}) {
    std::string bytes = packed(kDialect, compression);
    for (std::size_t size = 4; size < bytes.size(); ++size) {
      ASSERT_THAT(error_in(bytes.substr(0, size)), HasSubstr("the compressed data is cut short"));
    }
    bytes[bytes.size() / 2] ^= 1;
    EXPECT_THAT(error_in(bytes), HasSubstr("the compressed data is damaged"));
  }
}

TEST_F(TextTrace, EachThreadHasItsOwnMultisetOfRoots) {
  const auto result = summary(
      "a T1 O1 S16 N0 Q7\n+ T1 O1\n+ T1 O1\n- T1 O1\n- T2 O1\n"
      "a T1 O2 S32 N0\n+ T1 O2\n+ T2 O2\n- T1 O2\n- T2 O2\n");
  EXPECT_EQ(result.total.live_at_end.bytes, 16);
  EXPECT_THAT(result.ending.warnings, ElementsAre(HasSubstr("attribute Q"), HasSubstr("did not hold: 1.")));
}

TEST_F(TextTrace, AZombieLastsToItsLastMentionWithAllThatItReaches) {
  const auto result = summary(
      "a T1 O1 S100 N1\n+ T1 O1\na T1 O2 S20 N0\nw T1 P1 #0 O2\n- T1 O1\n"
      "a T1 O3 S3 N0\na T1 O4 S4000 N0\nr T1 O1\n"
      "a T1 O5 S4001 N0\n");
  EXPECT_EQ(result.ending.zombies, 1);
  EXPECT_EQ(result.peak.live_bytes, 4120);
  EXPECT_EQ(result.total.live_at_end.objects, 0);
}

TEST_F(TextTrace, TheClassFileNamesTheClasses) {
  folder_.write("a.cls",
                "\xef\xbb\xbf% names\r\nC1 I24 #0 a/B$C \r\n\r\nc2\tI16\t#0\t[[int\r\nC3 I16 #0 [La/B;");
  std::vector<std::string> names;
  for (const auto& type :
       summary("a T1 O1 S40 N0 C1\na T1 O2 S30 N0 C2\na T1 O3 S20 N0 C3\na T1 O4 S10 N0 C4").classes) {
    names.push_back(type.name);
  }
  EXPECT_THAT(names, ElementsAre("a.B$C", "int[][]", "a.B[]", "C4"));
  EXPECT_EQ(class_file_beside("x/a.b.trace.gz"), "x/a.b.cls");

  folder_.write("a.cls", "C1 I24 #0 A\nC2 I24 #0\n");
  EXPECT_THAT(error_in(""), HasSubstr("a.cls: line 2: class 2 has no name"));
}

TEST_F(TextTrace, WritingKeepsLifetimesAndNames) {
  const auto original = [](Parts parts) {
    return heap::add_lifetimes(generate({.events = 60000, .threads = 70}), parts);
  };
  const auto source = original(kEverything);
  const std::string text = text_of(*source);
  folder_.write("a.cls", format_class_file(source->catalog()));
  const auto digest = [](const heap::Summary& of) {
    std::vector<std::string> lines{fmt::format("{} threads, {} zombies", of.thread_count, of.ending.zombies)};
    for (const auto& moment : of.timeline)
      lines.push_back(fmt::format("{} {}", moment.clock, moment.live_bytes));
    for (const auto& [name, usage] : of.classes) {
      lines.push_back(fmt::format("{} {} {}", name, usage.allocated.bytes, usage.live_at_end.objects));
    }
    return lines;
  };
  EXPECT_EQ(digest(summary(text)), digest(heap::summarize(original)));
}

TEST_F(TextTrace, ForGarcosimSizesThreadsAndClassesObeyItsRules) {
  MemoryTrace trace;
  const SiteId site =
      trace.catalog.sites.add({trace.catalog.classes.add({"byte[]", ClassKind::kPrimitiveArray})});
  trace.events = {Event::allocate(ThreadId{51}, ObjectId{1}, SiteId::kNone, 24, 3),
                  Event::allocate(ThreadId{2}, ObjectId{2}, site, 24, 8)};
  EXPECT_EQ(text_of(*trace.open()), "a T51 O1 S24 N3\na T2 O2 S24 N0 C1\n");
  EXPECT_EQ(text_of(*trace.open(), Dialect::kGarcosim), "a T1 O1 S40 N3 C2147483647\na T2 O2 S24 N0 C1\n");
}

TEST_F(TextTrace, MutatedTextIsReadOrRefusedByLine) {
  constexpr std::string_view kLetters = "0123456789 \n\r%#aAwcrs+-OPTSNFC\xff";
  Random random(1);
  int refused = 0;
  for (int round = 0; round < 300; ++round) {
    std::string text(kDialect);
    const std::size_t position = random.below(text.size());
    const char letter = kLetters[random.below(kLetters.size())];
    text.replace(position, round % 3, 1, letter);
    const std::string error = error_in(text);
    if (error == "(no error)") continue;
    ASSERT_THAT(error, HasSubstr("a.trace: line ")) << text;
    ++refused;
  }
  EXPECT_GT(refused, 100);
}

/// Each line is scanned twice, so the second time by its shape. There are more shapes than the table holds.
TEST(LineScanner, ALineOfAKnownShapeReadsAsIfItWereParsed) {
  Random random(1);
  LineScanner scanner;
  std::vector<Draft> drafts;
  const std::string margin(LineScanner::kMargin, '7');
  for (int round = 0; round < 15000; ++round) {
    std::string line = round % 2 == 0 ? "w" : "s";
    for (const char letter : std::string_view("TP#OFSV")) {
      line += {' ', letter};
      line.append(1 + random.skewed_below(9), '0');
    }
    for (int turn = 0; turn < 2; ++turn) {
      for (char& letter : line)
        letter = std::isdigit(letter) != 0 ? static_cast<char>('0' + random.below(10)) : letter;
      const std::string buffer = margin + line + "\n" + margin;
      std::size_t count = 0;
      scanner.scan({&buffer[margin.size()], line.size() + 1}, drafts, count);
      const auto number = [&](char letter) {
        return static_cast<std::uint32_t>(std::stoul(line.substr(line.find(letter) + 1)));
      };
      const bool store = line[0] == 'w';
      const Draft expected{store ? Op::kStore : Op::kWrite,
                           static_cast<std::uint8_t>(number('V') == 0 ? 0 : kVolatile),
                           0,
                           number('T') + 1,
                           number(store ? '#' : 'F'),
                           0,
                           number(store ? 'P' : 'O'),
                           number(store ? 'O' : 'S')};
      ASSERT_EQ(count, 1);
      ASSERT_EQ(drafts[0], expected) << line;
    }
  }
}

}  // namespace
}  // namespace heapwright::trace::text
