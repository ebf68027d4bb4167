#include "heapwright/emit/build.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cstdlib>

#include "heapwright/base/error.hpp"
#include "heapwright/base/temporary_folder.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/emit/language.hpp"

namespace heapwright::emit {
namespace {

constexpr std::size_t kBuildsKept = 200;
constexpr std::chrono::hours kAlwaysKept{24};
constexpr std::chrono::minutes kLongestCompilation{30};
constexpr std::size_t kMostMessages = 4000;

std::filesystem::path builds_folder() {
  const char* chosen = std::getenv("HEAPWRIGHT_BUILD_CACHE");
  std::filesystem::path folder =
      chosen != nullptr && *chosen != 0 ? std::filesystem::absolute(chosen) : cache_folder();
  folder /= "mop-builds";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error)
    fail("{}: cannot make the folder: {}. HEAPWRIGHT_BUILD_CACHE chooses another", folder.string(),
         error.message());
  return folder;
}

/// A name that depends on all that goes into a build.
std::string build_name(const Toolchain& toolchain, const Emitted& emitted,
                       const std::optional<Invocation>& compilation) {
  XXH128_hash_t hash{};
  const auto add = [&](std::string_view text) {
    const XXH128_hash_t next = XXH3_128bits_withSeed(text.data(), text.size(), hash.low64);
    hash = {next.low64, hash.high64 ^ next.high64};
  };
  add(toolchain.version);
  if (compilation) std::ranges::for_each(compilation->words, add);
  for (const SourceFile& file : emitted.files) {
    add(file.path);
    add(file.text);
  }
  return fmt::format("{}-{:016x}{:016x}", toolchain.language, hash.high64, hash.low64);
}

/// Removes the builds that were used longest ago and the drafts of those that were interrupted, but nothing
/// that another process may be using.
void prune_builds(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<std::filesystem::file_time_type, std::filesystem::path>> builds;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    builds.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::sort(builds.rbegin(), builds.rend());
  const auto recent = std::filesystem::file_time_type::clock::now() - kAlwaysKept;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    const auto& [used, path] = builds[index];
    if (used < recent && (index >= kBuildsKept || path.has_extension()))
      std::filesystem::remove_all(path, ignored);
  }
}

/// A build under way. It takes its name only when whole.
class Draft : public TemporaryFolder {
 public:
  explicit Draft(const std::filesystem::path& target)
      : TemporaryFolder(target.string() + '.'), target_(target) {}

  void commit() {
    std::error_code error;
    std::filesystem::rename(path(), target_, error);
    // Another process may have made the same build meanwhile.
    if (error && !std::filesystem::is_directory(target_))
      fail("{}: cannot make the folder: {}", target_.string(), error.message());
  }

 private:
  std::filesystem::path target_;
};

std::vector<std::string> concatenated(std::vector<std::string> first,
                                      const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Build build_program(const mop::Program& program, const Toolchain& toolchain, Options options) {
  const Language& language = find_language(toolchain.language);
  options.parameter_defaults = false;
  const Emitted emitted = emit_program(program, language.name, options);
  std::optional<Invocation> compilation = language.compilation(toolchain, emitted);
  Build build{toolchain, builds_folder() / build_name(toolchain, emitted, compilation), emitted.runtime_flags,
              emitted.stack};

  build.was_cached = std::filesystem::exists(build.folder / emitted.files.front().path);
  std::error_code ignored;
  if (build.was_cached) {
    std::filesystem::last_write_time(build.folder, std::filesystem::file_time_type::clock::now(), ignored);
    return build;
  }
  Draft draft(build.folder);
  write_files(emitted, draft.path());
  if (compilation) {
    compilation->directory = draft.path();
    compilation->variables = concatenated(clean_variables(language), compilation->variables);
    const Outcome outcome = run_process(*compilation, {.deadline = kLongestCompilation});
    if (!outcome.succeeded()) {
      fail("{}: the build for {} failed, as {} {}:\n{}", printable(program.file), language.name,
           compilation->words.front(), outcome.ending(),
           to_utf8((outcome.out + outcome.err).substr(0, kMostMessages)));
    }
  }
  draft.commit();
  prune_builds(build.folder.parent_path());
  return build;
}

Invocation invocation_of(const Build& build, const Runtime& runtime,
                         std::span<const mop::Parameter> parameters) {
  const Language& language = find_language(build.toolchain.language);
  Invocation invocation = language.start(build, concatenated(build.runtime_flags, runtime.flags));
  for (const mop::Parameter& parameter : parameters) {
    invocation.words.push_back(fmt::format("{}={}", parameter_key(parameter.name), parameter.value));
  }
  invocation.variables =
      concatenated(concatenated(clean_variables(language), invocation.variables), runtime.variables);
  invocation.stack = build.stack;
  return invocation;
}

bool ran_out_of_memory(const Outcome& outcome) {
  if (outcome.succeeded() || outcome.timed_out) return false;
  // Not "OutOfMemory" alone, which is also in the JVM's refusal of a misspelt flag.
  for (const char* words : {"out of memory", "Out of memory", "java.lang.OutOfMemoryError",
                            "OutOfMemoryException", "\nMemoryError", "cannot allocate memory"}) {
    if (outcome.err.find(words) != std::string::npos || outcome.out.find(words) != std::string::npos)
      return true;
  }
  return false;
}

}  // namespace heapwright::emit
