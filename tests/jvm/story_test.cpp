// The events of Story.java, against what its source says.

#include <algorithm>

#include "command.hpp"

namespace heapwright::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using trace::Event;
using trace::Op;

struct Life {
  Event birth;
  Bytes born = 0;
  Bytes died = 0;  ///< Zero if it never did.
  std::vector<Bytes> uses;
  std::vector<Event> accesses;
};

class Story : public CommandTest {
 protected:
  void record(const std::string& options) {
    ASSERT_EQ(
        shell("heapwright record -o t.hwt " + options + " -- java -Xmx64m -cp \"$JAR\" app.Story").exit.code,
        0);
    source_ = trace::native::open(folder_.path() / "t.hwt", trace::kEverything);
    for_each_event(*source_, no_progress, [&](const Event& event) { take(event); });
  }

  [[nodiscard]] const trace::Catalog& catalog() const { return source_->catalog(); }

  /// The last object of a class, or the last of a length too.
  [[nodiscard]] const Life& life(const std::string& type, std::optional<std::uint32_t> length = {}) const {
    const auto found = std::find_if(lives_.rbegin(), lives_.rend(), [&](const Life& it) {
      return catalog().class_of(it.birth.site()).name == type &&
             it.birth.count == length.value_or(it.birth.count);
    });
    if (found == lives_.rend()) fail("the trace has no {}", type);
    return *found;
  }

  static std::uint32_t line_of(const std::string& text) {
    const std::string source = read_file(SOURCE_FOLDER "/tests/jvm/programs/app/Story.java");
    return 1 + std::ranges::count(source.substr(0, source.find(text)), '\n');
  }

  std::vector<Event> marks_;
  std::size_t most_stack_roots_ = 0;

 private:
  void take(const Event& event) {
    if (event.op == Op::kAllocate) lives_.push_back({event, clock_ += event.size()});
    Life& life = lives_[raw(event.object)];
    if (event.op == Op::kDeath) life.died = clock_;
    if (event.op == Op::kRead || event.op == Op::kWrite) life.accesses.push_back(event);
    if (part_of(event.op) == trace::kMarks && event.op != Op::kTime) marks_.push_back(event);
    if (event.op == Op::kRootAdd && event.root_kind() == trace::RootKind::kStack) ++stack_roots_;
    if (event.op == Op::kRootDrop && event.root_kind() == trace::RootKind::kStack) --stack_roots_;
    most_stack_roots_ = std::max(most_stack_roots_, stack_roots_);
    const bool is_use = event.op == Op::kStore || part_of(event.op) == trace::kAccesses;
    if (is_use && (event.flags & trace::kNotAUse) == 0) life.uses.push_back(clock_);
  }

  std::unique_ptr<trace::Source> source_;
  std::vector<Life> lives_{1};
  Bytes clock_ = 0;
  std::size_t stack_roots_ = 0;
};

TEST_P(Story, HasTheSitesAndSizesOfTheSource) {
  record("--stacks none");
  const Life& unused = life("app.Story$Unused");
  const trace::Site& site = catalog().sites[unused.birth.site()];
  EXPECT_EQ(catalog().frames[site.frame],
            (trace::Frame{"app.Story.main", "Story.java", line_of("this line"), true}));
  EXPECT_EQ(site.application_frame, site.frame);
  EXPECT_EQ(unused.birth.size(), 24);  // A header of 12, an int and a reference.

  const Life& buffer = life("byte[]", 54'321);
  const trace::Site& inside = catalog().sites[buffer.birth.site()];
  EXPECT_EQ(buffer.birth.size(), 54'344);
  EXPECT_EQ(catalog().frames[inside.frame].method, "java.util.Arrays.copyOf");
  EXPECT_EQ(catalog().frames[inside.application_frame].line, line_of("for this one"));
}

TEST_P(Story, HasTheLifetimesAndUsesOfTheSource) {
  record("");
  EXPECT_THAT(life("app.Story$Unused").uses, IsEmpty());
  const Life& local = life("app.Story$Local");
  EXPECT_GE(local.died - local.born, kMiB);
  EXPECT_LT(local.died - local.born, kMiB + 32 * kKiB);  // A snapshot may adopt a few objects meanwhile.
  EXPECT_THAT(life("app.Story$Read").uses, ElementsAre(local.died));
  EXPECT_EQ(life("app.Story$Read").died, 0);
  // It is seen on the stack at System.gc().
  EXPECT_GE(life("app.Story$Untouched").died, local.born + 2 * kMiB);
  EXPECT_GT(life("app.Story$Weakly").died, 0);
  EXPECT_LT(life("app.Story$Weakly").died, local.born);
  EXPECT_EQ(life("app.Story$Softly").died, 0);
  EXPECT_LT(most_stack_roots_, 500);
}

TEST_P(Story, HasItsThreadsAndItsCollection) {
  record("--no-uses");
  const ThreadId worker = life("app.Story$Grüße\U00010400").birth.thread;
  const ThreadId main = life("app.Story$Read").birth.thread;
  EXPECT_EQ(catalog().threads[worker].name, "the worker");
  EXPECT_EQ(catalog().threads[main].name, "main");
  marks_.erase(marks_.begin(), std::ranges::find(marks_, Op::kCollection, &Event::op));
  marks_.resize(5);
  EXPECT_THAT(marks_, ElementsAre(Event{Op::kCollection, 0, main},
                                  Event{.op = Op::kThreadStart, .thread = main, .index = raw(worker)},
                                  Event{Op::kThreadEnd, 0, worker},
                                  Event{.op = Op::kThreadJoin, .thread = main, .index = raw(worker)},
                                  Event{Op::kThreadEnd, 0, main}));
}

TEST_P(Story, HasEachAccessWhenUnmerged) {
  record("--unmerged");
  const Life& read = life("app.Story$Read");
  EXPECT_THAT(read.accesses,
              ElementsAre(Event{Op::kRead, 0, read.birth.thread, read.birth.object, 0, 16, 0, 8}));
  EXPECT_EQ(life("app.Story$Unused").accesses.size(), 3);
  EXPECT_THAT(life("app.Story$Unused").uses, IsEmpty());
}

ON_EACH_JDK(Story);

}  // namespace
}  // namespace heapwright::testing
