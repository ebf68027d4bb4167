#include <memory>

#include "chapters.hpp"
#include "heapwright/report/waste_json.hpp"
#include "profile_flags.hpp"

namespace heapwright::cli {

ChapterWriter waste_chapter(Command& command) {
  auto options = std::make_shared<profile::Options>();
  auto sources = std::make_shared<SourceFlag>();
  options->top_objects = 0;
  add_filter_flags(command, options->filter);
  sources->add_to(command);
  return
      [options, sources](const trace::Opener& open, const heap::Summary& summary, const Progress& progress) {
        if (profile::why_no_profile(summary.header)) return report::Chapter();
        return report::waste_chapter(profile::analyze(open, summary, *options, progress), sources->tree);
      };
}

}  // namespace heapwright::cli
