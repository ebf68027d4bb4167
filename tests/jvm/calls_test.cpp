// The calls and requests of Calls.java, against what its source says.

#include <set>

#include "command.hpp"

namespace heapwright::testing {
namespace {

class Calls : public CommandTest {
 protected:
  struct Stack {
    std::vector<FrameId> frames;
    bool in_request = false;
  };

  void record(const std::string& options) {
    const Outcome outcome =
        shell("heapwright record -o t.hwt " + options + " -- java -Xmx64m -Xss512k -cp \"$JAR\" app.Calls");
    ASSERT_EQ(outcome.exit.code, 0) << outcome.err;
    source_ = trace::native::open(folder_.path() / "t.hwt", trace::kMarks | trace::kDeaths);
    for_each_event(*source_, no_progress, [&](const trace::Event& event) { take(event); });
  }

  std::map<ThreadId, Stack> stacks_;
  std::vector<std::string> stories_;  ///< Each call of `story` as text, with the program's own frames.
  std::map<std::string, int> faults_;
  int requests_ = 0;
  int boxes_in_requests_ = 0;

 private:
  [[nodiscard]] const std::string& method(FrameId frame) const {
    return source_->catalog().frames[frame].method;
  }

  void tell(FrameId frame, const std::string& text) {
    if (in_story_ && method(frame).starts_with("app.Calls")) stories_.back() += text;
  }

  void allocate(const trace::Event& event, const Stack& stack) {
    const bool is_box = source_->catalog().class_of(event.site()).name == "app.Calls$Box";
    is_box_.push_back(is_box);
    if (!is_box) return;
    boxes_in_requests_ += stack.in_request ? 1 : 0;
    if (!source_->header().has(trace::kHasCalls)) return;
    const FrameId site = source_->catalog().sites[event.site()].frame;
    if (stack.frames.empty() || method(stack.frames.back()) != method(site))
      ++faults_["made outside " + method(site)];
    tell(site, "new ");
  }

  void take(const trace::Event& event) {
    Stack& stack = stacks_[event.thread];
    if (event.op == trace::Op::kAllocate) allocate(event, stack);
    if (event.op == trace::Op::kDeath) dead_.insert(event.object);
    if (event.op == trace::Op::kCall) {
      const FrameId frame = stack.frames.emplace_back(FrameId{event.index});
      if (method(frame) == "app.Calls.story") {
        stories_.emplace_back();
        in_story_ = true;
      }
      tell(frame, method(frame).substr(method(frame).rfind('.') + 1) + "( ");
    } else if (event.op == trace::Op::kReturn) {
      ASSERT_FALSE(stack.frames.empty());
      if (dead_.contains(event.object)) ++faults_["returned when dead"];
      tell(stack.frames.back(), is_box_[raw(event.object)] ? ")=box " : ") ");
      if (method(stack.frames.back()) == "app.Calls.story") in_story_ = false;
      stack.frames.pop_back();
    } else if (event.op == trace::Op::kRequestBegin || event.op == trace::Op::kRequestEnd) {
      if (stack.in_request != (event.op == trace::Op::kRequestEnd)) ++faults_["unbalanced request"];
      stack.in_request = !stack.in_request;
      requests_ += stack.in_request ? 1 : 0;
    }
  }

  std::unique_ptr<trace::Source> source_;
  std::vector<bool> is_box_{false};
  std::set<ObjectId> dead_;
  bool in_story_ = false;
};

TEST_P(Calls, AreThoseThatTouchReferencesAndBalance) {
  record("--calls --event-method app.Calls.handle");
  std::string story =
      "story( pass( make( new new <init>( ) )=box )=box maybe( ) relay( thrower( new ) ) new "
      "<init>( <init>( ) ) new ";
  for (int depth = 0; depth < 100; ++depth) story += "descend( ";
  story += "new ";
  for (int depth = 0; depth <= 100; ++depth) story += ") ";
  ASSERT_EQ(stories_.size(), 3001);
  // The first initializes classes. By the last, the code is compiled, and the stack has overflowed.
  EXPECT_EQ(std::set(stories_.begin() + 1, stories_.end()), std::set{story});
  EXPECT_THAT(faults_, ::testing::IsEmpty());
  for (const auto& [thread, stack] : stacks_) EXPECT_THAT(stack.frames, ::testing::IsEmpty());
  EXPECT_EQ(requests_, 3000);
  EXPECT_EQ(boxes_in_requests_, 6000);
}

TEST_P(Calls, AreLeftOutOfARecordingOfRequestsAlone) {
  record("--no-uses --event-method app.Calls.handle");
  EXPECT_THAT(stories_, ::testing::IsEmpty());
  EXPECT_THAT(faults_, ::testing::IsEmpty());
  EXPECT_EQ(requests_, 3000);
  EXPECT_EQ(boxes_in_requests_, 6000);
}

ON_EACH_JDK(Calls);

}  // namespace
}  // namespace heapwright::testing
