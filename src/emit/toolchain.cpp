#include "heapwright/emit/toolchain.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/emit/language.hpp"
#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

using Paths = std::vector<std::filesystem::path>;

std::string_view variable_value(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value == nullptr ? "" : value;
}

Paths programs_at(const ToolchainHints& hints, const std::filesystem::path& home) {
  if (home.empty()) return {};
  return {home / "bin" / hints.program, home / hints.program, home};
}

Paths matching_paths(std::string_view pattern) {
  std::string whole;
  if (!pattern.starts_with('/') && !pattern.starts_with('~')) {
    for (const char letter : cache_folder().string() + '/')
      whole += std::strchr("*?[\\", letter) != nullptr ? std::string{'\\', letter} : std::string{letter};
  }
  whole += pattern;
  glob_t found{};
  glob(whole.c_str(), GLOB_TILDE, nullptr, &found);
  Paths paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

Paths usual_programs(const ToolchainHints& hints) {
  Paths paths;
  for_each_part(variable_value("PATH"), ':', [&](std::string_view folder) {
    paths.push_back(std::filesystem::path(folder) / hints.program);
  });
  for_each_part(hints.places, ' ', [&](std::string_view place) {
    std::ranges::move(matching_paths(place), std::back_inserter(paths));
  });
  return paths;
}

/// Asks programs what they are, each once.
class ToolchainSearch {
 public:
  ToolchainSearch(const Language& language, std::size_t wanted) : language_(language), wanted_(wanted) {}

  void look_at(const Paths& programs) {
    for (const std::filesystem::path& program : programs) {
      std::error_code missing;
      if (found.size() == wanted_) return;
      if (!std::filesystem::is_regular_file(program, missing) || access(program.c_str(), X_OK) != 0) continue;
      if (is_new(program, asked_)) ask(std::filesystem::absolute(program));
    }
  }

  std::vector<Toolchain> found;
  std::string refusals;  ///< A line for each program that will not do.

 private:
  static bool is_new(const std::filesystem::path& program, Paths& seen) {
    const std::filesystem::path real = std::filesystem::weakly_canonical(program);
    if (std::ranges::count(seen, real) > 0) return false;
    seen.push_back(real);
    return true;
  }

  void ask(const std::filesystem::path& program) {
    const ToolchainHints& hints = language_.hints;
    Invocation probe{{program}, clean_variables(language_)};
    probe.words.insert(probe.words.end(), hints.probe.begin(), hints.probe.end());
    std::optional<Toolchain> toolchain;
    try {
      const Outcome outcome = run_process(probe, {.deadline = std::chrono::seconds(30)});
      if (outcome.succeeded()) toolchain = language_.recognize(program, outcome.out + outcome.err);
    } catch (const Error& error) {
      refusals += fmt::format("{}.\n", error.what());
      return;
    }
    if (!toolchain || toolchain->version.empty()) {
      refusals += fmt::format("{} does not run, or has no compiler.\n", printable(program.string()));
    } else if (std::pair(toolchain->version_part(0), toolchain->version_part(1)) < hints.oldest) {
      refusals +=
          fmt::format("{} is version {}.\n", printable(program.string()), printable(toolchain->version));
    } else if (is_new(toolchain->program, accepted_)) {
      toolchain->language = language_.name;
      found.push_back(*toolchain);
    }
  }

  const Language& language_;
  std::size_t wanted_;
  Paths asked_;
  Paths accepted_;
};

ToolchainSearch search_everywhere(const Language& language, std::size_t wanted) {
  const ToolchainHints& hints = language.hints;
  ToolchainSearch search(language, hints.prefers_newest ? SIZE_MAX : wanted);
  search.look_at(programs_at(hints, variable_value(hints.home_variable)));
  const auto chosen = std::ssize(search.found);
  search.look_at(usual_programs(hints));
  if (hints.prefers_newest) {
    std::stable_sort(search.found.begin() + chosen, search.found.end(),
                     [](const Toolchain& a, const Toolchain& b) {
                       return strverscmp(a.version.c_str(), b.version.c_str()) > 0;
                     });
  }
  return search;
}

}  // namespace

unsigned Toolchain::version_part(unsigned position) const {
  const char* part = version.c_str();
  for (; position > 0; --position) {
    part = std::strchr(part, '.');
    if (part == nullptr) return 0;
    ++part;
  }
  return static_cast<unsigned>(std::strtoul(part, nullptr, 10));
}

Toolchain find_toolchain(std::string_view name, const std::filesystem::path& home) {
  const Language& language = find_language(name);
  const ToolchainHints& hints = language.hints;
  if (!home.empty()) {
    ToolchainSearch search(language, 1);
    search.look_at(programs_at(hints, home));
    if (!search.found.empty()) return search.found.front();
    fail("{}{}: this is not {}", search.refusals, printable(home.string()), hints.title);
  }
  const ToolchainSearch search = search_everywhere(language, 1);
  if (!search.found.empty()) return search.found.front();
  fail("this needs {}, and there is none on PATH{}{}.\n{}To install it:\n  {}", hints.title,
       hints.home_variable.empty() ? "" : " or in ", hints.home_variable, search.refusals, hints.install);
}

std::vector<Toolchain> installed_toolchains(std::string_view name) {
  return search_everywhere(find_language(name), SIZE_MAX).found;
}

std::filesystem::path cache_folder() {
  const std::filesystem::path chosen = variable_value("XDG_CACHE_HOME");
  if (chosen.is_absolute()) return chosen / "heapwright";
  const std::filesystem::path home = variable_value("HOME");
  if (home.empty()) fail("there is no folder for the cache: set HOME or XDG_CACHE_HOME");
  return home / ".cache/heapwright";
}

}  // namespace heapwright::emit
