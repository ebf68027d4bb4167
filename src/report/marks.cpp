#include "heapwright/report/marks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "heapwright/base/file.hpp"
#include "heapwright/profile/annotate.hpp"
#include "heapwright/report/waste_words.hpp"
#include "heapwright/report/words.hpp"

namespace heapwright::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxHolders = 80;

/// By line, in each file under its canonical path, so that one reached in two ways is patched once.
using Notes = std::map<fs::path, std::map<std::uint32_t, std::string>>;

std::string holders_note(const profile::Finding& finding) {
  return shortened(fmt::to_string(fmt::join(finding.holders, " and ")), kMaxHolders);
}

std::string finding_note(const profile::Finding& finding) {
  std::string note =
      fmt::format("{}: {} on average", boost::to_lower_copy(std::string(finding_title(finding.kind))),
                  format_bytes(finding.average_saving));
  const bool is_kept =
      finding.kind == profile::FindingKind::kHeldTooLong || finding.kind == profile::FindingKind::kLeak;
  if (is_kept && !finding.holders.empty()) note += ", kept by " + holders_note(finding);
  return note;
}

void add_note(Notes& notes, const fs::path& file, std::uint32_t line, const std::string& note) {
  std::string& text = notes[fs::canonical(file)][line];
  text += text.empty() ? note : "; " + note;
}

void add_findings(const profile::Profile& profile, const profile::SourceTree& sources, Notes& notes,
                  std::vector<std::string>& warnings) {
  for (const profile::Finding& finding : profile.findings) {
    if (const auto line = profile::nearest_source(profile, finding.site, sources)) {
      add_note(notes, line->file, line->frame.line, finding_note(finding));
    } else {
      warnings.push_back("No line of the sources leads to this finding: " + finding_text(finding, profile));
    }
    const trace::Frame& release = finding.last_use_before;
    if (const auto file = sources.find(release); file && release.line > 0 && !finding.holders.empty()) {
      add_note(notes, *file, release.line,
               fmt::format("{} can let go before this line", holders_note(finding)));
    }
  }
}

void add_top_lines(const profile::Profile& profile, const profile::SourceTree& sources, std::size_t top,
                   Notes& notes) {
  for (const auto& [frame, main_class, tally] : profile.lines) {
    if (top == 0 || profile::average(tally.waste.wasted(), profile.clock) == 0) return;
    const auto file = sources.find(frame);
    if (!file || frame.line == 0) continue;
    const auto mean = [&](profile::Area area) { return format_bytes(profile::average(area, profile.clock)); };
    add_note(notes, *file, frame.line,
             fmt::format("drag {}, void {}, lag {}", mean(tally.waste.drag), mean(tally.waste.unused),
                         mean(tally.waste.lag)));
    --top;
  }
}

bool holds(const fs::path& folder, const fs::path& path) {
  return *path.lexically_relative(folder).begin() != "..";
}

/// Neither git nor patch follows a path that leaves the current folder.
fs::path folder_to_apply_in(const std::vector<fs::path>& files, const std::vector<fs::path>& folders) {
  const auto holds_all = [&](const fs::path& folder) {
    return std::ranges::all_of(files, [&](const fs::path& file) { return holds(folder, file); });
  };
  if (holds_all(fs::current_path())) return fs::current_path();
  fs::path folder = fs::canonical(folders.at(0));
  while (!holds_all(folder)) folder = folder.parent_path();
  return folder;
}

}  // namespace

SourcePatch source_patch(const profile::Profile& profile, const profile::SourceTree& sources,
                         const std::vector<fs::path>& folders, std::size_t top) {
  SourcePatch patch{.warnings = caveats(profile.ending)};
  Notes notes;
  for (const fs::path& file : sources.files()) notes[fs::canonical(file)];  // Any may have earlier marks.
  add_findings(profile, sources, notes, patch.warnings);
  add_top_lines(profile, sources, top, notes);

  std::vector<fs::path> files;
  std::vector<std::pair<std::string, std::string>> versions;
  for (const auto& [file, lines] : notes) {
    std::string before = read_file(file);
    const bool is_java = file.extension() == ".java";
    if (!is_java || before.find('\0') != std::string::npos) {
      const char* const cause = is_java ? "it is binary or in UTF-16" : "it is not Java";
      if (!lines.empty())
        patch.warnings.push_back(fmt::format("{} is not marked, since {}.", file.string(), cause));
      continue;
    }
    profile::MarkedSource marked = profile::mark_java(before, lines);
    for (const std::uint32_t line : marked.missed) {
      patch.warnings.push_back(fmt::format(
          "{} has no code on line {}, so it has changed since the recording and its marks may be misplaced.",
          file.string(), line));
    }
    patch.marks += lines.size() - marked.missed.size();
    if (marked.text == before) continue;
    files.push_back(file);
    versions.emplace_back(std::move(before), std::move(marked.text));
  }

  patch.files = files.size();
  patch.folder = folder_to_apply_in(files, folders);
  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto& [before, after] = versions[index];
    patch.text +=
        profile::unified_diff(files[index].lexically_relative(patch.folder).string(), before, after);
  }
  return patch;
}

}  // namespace heapwright::report
