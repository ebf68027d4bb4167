#include "heapwright/report/requests.hpp"

#include <memory>

#include "chapters.hpp"
#include "heapwright/base/units.hpp"

namespace heapwright::cli {

ChapterWriter requests_chapter(Command& command) {
  auto skip = std::make_shared<std::uint64_t>(0);
  command.parsed(
      "--skip", "N", [skip](const std::string& text) { *skip = parse_count(text); },
      "Leave the first requests, which load classes and fill caches, out of their section");
  return [skip](const trace::Opener& open, const heap::Summary& /*summary*/, const Progress& progress) {
    const auto requests = profile::analyze_requests(open, *skip, progress);
    return requests ? report::requests_chapter(*requests) : report::Chapter();
  };
}

}  // namespace heapwright::cli
