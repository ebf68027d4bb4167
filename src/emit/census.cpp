#include "heapwright/emit/census.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "heapwright/base/error.hpp"
#include "heapwright/base/file.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/emit/language.hpp"

namespace heapwright::emit {
namespace {

/// For the main thread, and what a runtime allocates on its own account.
constexpr Bytes kFixedAllowance = 64 * kKiB;

/// What a census's driver wrote. docs/add-a-language.md has the lines.
struct DriverReport {
  struct Batch {
    mop::Type type;
    std::uint64_t length = 0;
    std::uint64_t count = 0;
  };

  std::vector<Batch> made;
  std::map<mop::Type, std::uint64_t> kept;
  std::vector<mop::Shape> shapes;
  Layout layout;
  std::optional<Bytes> bytes;
  Bytes overhead = 0;

  void read(const mop::Program& program, const std::string& text) {
    std::istringstream in(text);
    const auto number = [&] {
      std::uint64_t value = 0;
      if (!(in >> value)) fail("the census's report is cut short");
      return value;
    };
    const auto type = [&] {
      const mop::Type numbered = numbered_type(number());
      if (numbered.base >= program.classes.size()) fail("the census's report has an unknown type");
      return numbered;
    };
    for (std::string word; in >> word;) {
      if (word == "made") {
        made.push_back({type(), number(), number()});
      } else if (word == "kept") {
        const mop::Type survivor = type();
        kept[survivor] += number();
      } else if (word == "shape") {
        shapes.push_back({static_cast<std::uint32_t>(number()), number(), number()});
      } else if (word == "layout") {
        layout = {number(), number(), number()};
      } else if (word == "overhead") {
        overhead = number();
      } else if (word == "bytes") {
        bytes = number();
      } else {
        fail("the census's report has the unknown word '{}'", printable(word));
      }
    }
  }
};

RuntimeCensus census_from(const mop::Program& program, const Language& language, const DriverReport& report) {
  RuntimeCensus census{{.checkpoints = report.shapes}, {.measured = report.bytes.value_or(0)}};
  if (!language.has_noisy_heap) census.bytes.allowance = kFixedAllowance + report.overhead;
  std::map<mop::Type, mop::TypeCount> counts;
  for (const auto& [type, length, count] : report.made) {
    const SizeRange size = language.size_of(program, type, length, report.layout);
    census.bytes.model_least += count * size.least;
    census.bytes.model_most += count * size.most;
    counts[type].objects += count;
  }
  for (const auto& [type, count] : report.kept) counts[type].live_at_end = count;
  for (const auto& [type, count] : counts) {
    census.objects.types.push_back({type, count.objects, count.live_at_end});
    census.objects.objects += count.objects;
    census.objects.live_objects_at_end += count.live_at_end;
  }
  return census;
}

using Sentences = std::vector<std::string>;

void compare_types(const mop::Program& program, const mop::Census& expected, const mop::Census& found,
                   Sentences& out) {
  std::map<mop::Type, std::pair<mop::TypeCount, mop::TypeCount>> both;
  for (const mop::TypeCount& count : expected.types) both[count.type].first = count;
  for (const mop::TypeCount& count : found.types) both[count.type].second = count;
  for (const auto& [type, counts] : both) {
    const auto differ = [&](std::string_view what, std::uint64_t wanted, std::uint64_t got, mop::Type of) {
      if (got == wanted) return;
      out.push_back(fmt::format("{}: {} {}, where the interpreter has {}", program.name_of(of),
                                format_count(got), what, format_count(wanted)));
    };
    differ("allocated", counts.first.objects, counts.second.objects, type);
    differ("live at the end", counts.first.live_at_end, counts.second.live_at_end, type);
  }
}

/// Threads take checkpoints in any order, so only the set is compared.
void compare_shapes(std::vector<mop::Shape> expected, std::vector<mop::Shape> found, Sentences& out) {
  if (expected.size() != found.size()) {
    out.push_back(fmt::format("{} checkpoints, where the interpreter has {}", format_count(found.size()),
                              format_count(expected.size())));
    return;
  }
  std::ranges::sort(expected);
  std::ranges::sort(found);
  std::optional<std::uint32_t> told;
  for (std::size_t index = 0; index < found.size(); ++index) {
    const mop::Shape& shape = found[index];
    if (shape == expected[index] || std::exchange(told, shape.line) == shape.line) continue;
    out.push_back(fmt::format(
        "the heap at {} has {} objects and the shape {:016x}, where the interpreter has {} and {:016x}",
        shape.line == 0 ? "the end" : fmt::format("line {}", shape.line), format_count(shape.objects),
        shape.hash, format_count(expected[index].objects), expected[index].hash));
  }
}

void compare_bytes(const ByteCensus& bytes, bool escape_analysis, Sentences& out) {
  // A noisy heap is measured by its growth between collections, which is not exact.
  const Bytes least = bytes.allowance ? bytes.model_least : bytes.model_least - bytes.model_least / 50;
  if (bytes.measured < least && !escape_analysis) {
    out.push_back(fmt::format("{} bytes were allocated, where the layout model has at least {}",
                              format_count(bytes.measured), format_count(bytes.model_least)));
  } else if (bytes.allowance && bytes.measured > bytes.model_most + *bytes.allowance) {
    out.push_back(fmt::format(
        "{} bytes were allocated, where the layout model has at most {} and allows {} more",
        format_count(bytes.measured), format_count(bytes.model_most), format_count(*bytes.allowance)));
  }
}

}  // namespace

CensusRun run_census(const mop::Program& program, const Build& build, const Runtime& runtime,
                     const Supervision& supervision) {
  DriverReport report;
  CensusRun run;
  for (const char* mode : {"objects", "bytes"}) {
    // The report has a file, since a runtime's logs may use either stream.
    const File file = File::scratch(std::filesystem::temp_directory_path());
    const std::string path = fmt::format("/proc/{}/fd/{}", getpid(), file.descriptor());
    Invocation invocation = invocation_of(build, runtime, program.parameters);
    invocation.variables.insert(invocation.variables.end(),
                                {fmt::format("MOP_CENSUS={}", mode), "MOP_CENSUS_FILE=" + path});
    run.outcome = run_process(invocation, supervision);
    if (!run.outcome.succeeded()) return run;
    report.read(program, read_file(path));
    if (report.bytes) break;  // CPython has no running total, so its first run adds up each object's size.
  }
  run.census = census_from(program, find_language(runtime.language), report);
  return run;
}

std::vector<std::string> census_differences(const mop::Program& program, const mop::Census& expected,
                                            const RuntimeCensus& found, bool escape_analysis) {
  Sentences differences;
  compare_types(program, expected, found.objects, differences);
  compare_shapes(expected.checkpoints, found.objects.checkpoints, differences);
  compare_bytes(found.bytes, escape_analysis, differences);
  return differences;
}

}  // namespace heapwright::emit
