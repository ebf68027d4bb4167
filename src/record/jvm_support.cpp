#include "heapwright/record/jvm_support.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace heapwright::record {
namespace {

constexpr int kOldestJava = 17;
constexpr int kNewestJava = 25;

struct Rule {
  std::string_view wanted;
  std::string_view opposed;  ///< How any other setting of the same option starts.
  std::string_view cause;
  bool passed = false;  ///< Otherwise `wanted` is the default, and not every JDK has the option.
};

constexpr std::array kRules{
    Rule{"-XX:hashCode=3", "-XX:hashCode=", "the recorder keeps object ids in the identity hash", true},
    Rule{"-Xshare:off", "-Xshare:on", "archived classes cannot be rewritten", true},
    Rule{"-XX:-OptimizeStringConcat", "-XX:+OptimizeStringConcat", "the JIT would make strings unseen", true},
    Rule{"-XX:-EliminateAutoBox", "-XX:+EliminateAutoBox", "the JIT would drop the hooks of boxing", true},
    Rule{"-XX:-UseBiasedLocking", "-XX:+UseBiasedLocking", "it takes the header bits that hold object ids"},
    Rule{"-XX:-UseStringDeduplication", "-XX:+UseStringDeduplication", "it changes strings unseen"},
    Rule{"-XX:-UseJVMCICompiler", "-XX:+UseJVMCICompiler", "that compiler's intrinsics have no hooks"},
    Rule{"-XX:-UseGraalJIT", "-XX:+UseGraalJIT", "that compiler's intrinsics have no hooks"},
};

}  // namespace

std::vector<std::string> required_flags() {
  std::vector<std::string> flags{
      "-XX:+UnlockExperimentalVMOptions",
      "-XX:+UnlockDiagnosticVMOptions",
      // Their bodies have the hooks. Every other intrinsic is hooked where it is called.
      "-XX:DisableIntrinsic=_copyOf,_copyOfRange",
      // Hooks can make a method too long for the JIT's default.
      "-XX:-DontCompileHugeMethods",
  };
  for (const Rule& rule : kRules) {
    if (rule.passed) flags.emplace_back(rule.wanted);
  }
  return flags;
}

std::optional<std::string> unsupported_jvm(std::string_view name, std::string_view specification_version) {
  int version = 0;
  std::from_chars(specification_version.begin(), specification_version.end(), version);
  const bool is_hotspot = name.starts_with("OpenJDK 64-Bit") || name.starts_with("Java HotSpot(TM) 64-Bit");
  if (is_hotspot && !name.ends_with("Zero VM") && version >= kOldestJava && version <= kNewestJava) return {};
  return std::string(name) + " for Java " + std::string(specification_version) +
         " cannot be recorded: use a 64-bit HotSpot JVM for Java " + std::to_string(kOldestJava) + " to " +
         std::to_string(kNewestJava);
}

std::optional<std::string> unsupported_flag(std::span<const std::string> arguments) {
  for (const Rule& rule : kRules) {
    const auto last = std::find_if(arguments.rbegin(), arguments.rend(), [&](const std::string& argument) {
      return argument == rule.wanted || argument.starts_with(rule.opposed);
    });
    if (last != arguments.rend() && *last != rule.wanted) {
      return *last + " cannot be used while recording: " + std::string(rule.cause);
    }
  }
  return {};
}

std::string users_flags(std::span<const std::string> arguments) {
  const std::vector<std::string> ours = required_flags();
  std::string flags;
  for (const std::string& argument : arguments) {
    if (!argument.starts_with("-X") || std::ranges::find(ours, argument) != ours.end()) continue;
    flags += (flags.empty() ? "" : " ") + argument;
  }
  return flags;
}

}  // namespace heapwright::record
