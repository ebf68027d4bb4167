#include "heapwright/bench/installed.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/bench/harnesses.hpp"
#include "heapwright/emit/language.hpp"
#include "heapwright/emit/process.hpp"

namespace heapwright::bench {
namespace {

emit::Toolchain find_jdk(const std::string& jdk) {
  if (jdk.empty() || jdk.find_first_not_of("0123456789") != std::string::npos) {
    return emit::find_toolchain("java", jdk);
  }
  std::vector<std::string> versions;
  for (const emit::Toolchain& toolchain : emit::installed_toolchains("java")) {
    if (std::to_string(toolchain.version_part(0)) == jdk) return toolchain;
    versions.push_back(toolchain.version);
  }
  fail("JDK {} was not found, among: {}. Install it, or give its home", jdk, fmt::join(versions, ", "));
}

/// Some builds lack Shenandoah, and a mistyped flag should not cost a whole study.
void check_jvm(const emit::Toolchain& toolchain, const Configuration& runtime) {
  emit::Invocation java{{toolchain.program, "-Xmx256m"},
                        {"LC_ALL=C", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}};
  for (const auto* flags : {&emit::find_runtime(runtime.base).flags, &runtime.flags}) {
    java.words.insert(java.words.end(), flags->begin(), flags->end());
  }
  java.words.emplace_back("-version");
  const emit::Outcome outcome = emit::run_process(java, {.deadline = std::chrono::minutes(1)});
  const std::string said = outcome.out + outcome.err;
  for (const char* refusal :
       {"Unrecognized", "not supported", "Multiple garbage", "must be enabled via", "Improperly"}) {
    if (outcome.succeeded() || said.find(refusal) == std::string::npos) continue;
    const std::size_t start = said.rfind('\n', said.find(refusal)) + 1;
    fail("JDK {} says: {}", toolchain.version, printable(said.substr(start, said.find('\n', start) - start)));
  }
}

Configuration configuration_of(const Study& study, const std::string& name) {
  const auto own = std::ranges::find(study.runtimes, name, &Configuration::name);
  Configuration runtime = own != study.runtimes.end() ? *own : Configuration{name, name};
  const Harness* harness = find_harness(runtime.base);
  if (harness == nullptr) {
    const bool is_base = own != study.runtimes.end();
    const auto names = runtime_names(is_base ? Study() : study);
    fail("{}{}", is_base ? printable(name) + ": base: " : "",
         no_such("runtime", runtime.base, {names.begin(), names.end()}));
  }
  runtime.language = emit::find_runtime(runtime.base).language;
  runtime.emulated_limit = harness->enforcer != Enforcer::kRuntime;
  if (runtime.language != "java" && !runtime.jdk.empty())
    fail("{}: only a Java runtime has a jdk", printable(name));
  if (!runtime.flags.empty() && !emit::find_language(runtime.language).takes_flags) {
    fail("{}: {} takes no flags, only env", printable(name), runtime.base);
  }
  if (runtime.language == "java" && runtime.jdk.empty()) runtime.jdk = study.jdk;
  return runtime;
}

}  // namespace

std::vector<std::string> runtime_names(const Study& study) {
  std::vector<std::string> names;
  for (const Harness& harness : harnesses()) names.emplace_back(harness.runtime);
  for (const Configuration& runtime : study.runtimes) {
    if (std::ranges::count(names, runtime.name) == 0) names.push_back(runtime.name);
  }
  return names;
}

Installation find_installation(const Study& study, const std::string& name) {
  Installation found{configuration_of(study, name)};
  Configuration& runtime = found.configuration;
  try {
    const bool is_java = runtime.language == "java";
    const emit::Toolchain toolchain =
        is_java ? find_jdk(runtime.jdk) : emit::find_toolchain(runtime.language);
    if (is_java) check_jvm(toolchain, runtime);
    runtime.version = toolchain.version;
    found.toolchain = toolchain;
  } catch (const Error& error) {
    found.problem = error.what();
  }
  return found;
}

}  // namespace heapwright::bench
