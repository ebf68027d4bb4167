// Files that users have stored must open, whole, for ever. The ones under tests/stored are never rewritten.

#include <gmock/gmock.h>

#include "heapwright/trace/native/reader.hpp"

namespace heapwright::trace {
namespace {

TEST(StoredTraces, Version1OpensWhole) {
  const auto source = native::open(SOURCE_FOLDER "/tests/stored/version-1.hwt", kEverything);
  std::uint64_t digest = 0;
  std::uint64_t strings = 0;
  for_each_event(*source, no_progress, [&](const Event& it) {
    for (const std::uint64_t member : std::initializer_list<std::uint64_t>{
             raw(it.op), it.flags, raw(it.thread), raw(it.object), it.value, it.slot, it.index, it.count}) {
      digest = digest * 1'000'003 + member;
    }
    if (it.op == Op::kAllocate && source->catalog().class_of(it.site()).name == "java.lang.String") ++strings;
  });
  EXPECT_EQ(digest, 15200506791564139828U);
  EXPECT_EQ(strings, 2243);
  EXPECT_EQ(source->header().properties.at("command"), "java -Xmx64m Hello");
  EXPECT_EQ(source->header().layout, (Layout{12, 4, 8}));
  EXPECT_EQ(source->catalog().threads[ThreadId{1}].name, "main");
  EXPECT_EQ(source->ending(), Ending{.exit_status = 0});
}

}  // namespace
}  // namespace heapwright::trace
