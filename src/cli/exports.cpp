#include "exports.hpp"
#include "input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/report/sarif.hpp"

namespace heapwright::cli {

namespace fs = std::filesystem;

void check_output_name(const fs::path& output) {
  std::error_code ignored;
  const fs::path target = fs::weakly_canonical(output, ignored);
  if (target.extension() == ".hwt" || target.extension() == ".cls" || target.extension() == ".trace" ||
      target.stem().extension() == ".trace") {
    fail("{}: that is a trace's name, and this is no trace", output.string());
  }
  if (target.extension() == ".java" || is_mop_program(target)) {
    fail("{}: that is the name of a source file, and this is none", output.string());
  }
}

void Exports::add_to(Command& command) {
  const auto add = [&](const std::string& name, Format format, const std::string& help) {
    const auto take = [this, format](const std::string& path) {
      if (path.empty()) fail("the file's name is empty");
      Export& added = exports_.emplace_back();
      added.format = format;
      added.path = path;
    };
    command.parsed(name, "FILE", take, help);
    command.writes(name);
  };
  add("--pprof", Format::kPprof, "Also write a profile for pprof, such as waste.pb.gz");
  add("--collapsed", Format::kCollapsed, "Also write collapsed stacks, for flame graph tools");
  add("--sarif", Format::kSarif, "Also write the findings as SARIF 2.1.0, for code scanning");

  const std::string names = fmt::to_string(fmt::join(report::kWeightNames, ", "));
  const auto take_weight = [this](const std::string& name) {
    weight_ = static_cast<report::Weight>(parse_choice(name, report::kWeightNames));
  };
  command.parsed(
      "--weight", "NAME", take_weight,
      fmt::format("What collapsed stacks count, and pprof shows first: {} (default: waste)", names));
}

void Exports::open(const fs::path& trace) {
  trace_ = trace;
  if (weight_ &&
      std::ranges::all_of(exports_, [](const Export& it) { return it.format == Format::kSarif; })) {
    fail("--weight needs --collapsed or --pprof");
  }
  std::set<fs::path> taken;
  for (auto& [format, path, file] : exports_) {
    check_output_name(path);
    file.emplace(path);
    std::error_code ignored;
    if (!taken.insert(fs::weakly_canonical(fs::absolute(path), ignored)).second) {
      fail("{}: two formats cannot go to one file", path.string());
    }
  }
}

std::string Exports::render(Format format, const profile::Profile& profile,
                            const profile::SourceTree& sources) const {
  const report::Weight weight = weight_.value_or(report::Weight::kWaste);
  switch (format) {
    case Format::kPprof: return report::pprof_profile(profile, sources, weight);
    case Format::kCollapsed: return report::collapsed_stacks(profile, weight);
    case Format::kSarif: break;
  }
  return report::sarif_log(profile, sources, trace_);
}

void Exports::write(const profile::Profile& profile, const profile::SourceTree& sources) {
  for (auto& [format, path, file] : exports_) file.value().write(render(format, profile, sources));
  for (auto& [format, path, file] : exports_) {
    file->commit();
    fmt::print(stderr, "Wrote {}\n", path.string());
  }
}

}  // namespace heapwright::cli
