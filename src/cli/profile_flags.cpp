#include "profile_flags.hpp"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "heapwright/base/error.hpp"
#include "heapwright/trace/read_ahead.hpp"
#include "input.hpp"

namespace heapwright::cli {
namespace {

constexpr std::size_t kMaxSnapshots = 1000;

}  // namespace

std::vector<std::string> parse_list(const std::string& list, char separator) {
  std::vector<std::string> items;
  boost::split(items, list, [&](char letter) { return letter == separator; });
  for (std::string& item : items) boost::trim(item);
  if (std::ranges::count(items, "") > 0) fail("'{}' has an empty entry", list);
  return items;
}

void add_filter_flags(Command& command, profile::Filter& filter) {
  command.parsed(
      "--only", "A,B", [&](const std::string& list) { filter.only = parse_list(list, ','); },
      "Count only objects whose class or allocating code has one of these in its name, such as com.acme");
  command.parsed(
      "--exclude", "A,B", [&](const std::string& list) { filter.exclude = parse_list(list, ','); },
      "Leave out objects whose class or allocating code has one of these in its name");
  command.flag("--no-jdk", filter.no_jdk,
               "Leave out objects of the JDK's classes, and the arrays that it makes");
}

void add_profile_flags(Command& command, profile::Options& options) {
  add_filter_flags(command, options.filter);
  command.parsed(
      "--resolution", "SIZE", [&](const std::string& size) { options.resolution = parse_bytes(size); },
      "Count time in steps of this much allocation, such as 1m, so that brief waste drops out (default: "
      "exact)");
  command.parsed(
      "--snapshots", "N",
      [&](const std::string& count) { options.snapshots = parse_count(count, 1, kMaxSnapshots); },
      "How often to look at what holds the waste (default: 8 to 64, by the size of the heap)");
}

void SourceFlag::add_to(Command& command) {
  command.parsed(
      "--source", "DIR",
      [this](const std::string& list) {
        for (const std::string& folder : parse_list(list, ':')) folders.emplace_back(folder);
        tree = profile::SourceTree(folders);
      },
      "The folder with the program's source files, at any depth; or several, parted by colons");
}

profile::Profile profile_file(const TraceArgument& trace, const profile::Options& options) {
  const trace::Opener open = trace::with_read_ahead(open_trace(trace));
  const heap::Summary summary = heap::summarize(open, ProgressBar("Reading").callback());
  if (const auto cause = profile::why_no_profile(summary.header)) fail("{}: {}", trace.path, *cause);
  return profile::analyze(open, summary, options, ProgressBar("Profiling").callback());
}

}  // namespace heapwright::cli
