#include "heapwright/profile/profile.hpp"

#include "heapwright/base/error.hpp"

namespace heapwright::profile {

std::optional<std::string> why_no_profile(const trace::Header& header) {
  if (header.has(trace::kHasUses)) return std::nullopt;
  return "the trace does not say when objects are used: record it without --no-uses";
}

Profile analyze(const trace::Opener& /*open*/, const heap::Summary& /*summary*/, const Options& /*options*/,
                const Progress& /*progress*/) {
  fail("the profiler is not built yet");
}

}  // namespace heapwright::profile
