#include <fmt/core.h>

#include <memory>

#include "commands.hpp"
#include "heapwright/bench/installed.hpp"
#include "heapwright/report/bench.hpp"

namespace heapwright::cli {
namespace {

struct RuntimesOptions {
  std::string file;
  std::string jdk;
  bool json = false;
};

int print_installations(const RuntimesOptions& options) {
  bench::Study study;
  if (!options.file.empty()) bench::read_study_file(options.file, study);
  if (!options.jdk.empty()) study.jdk = options.jdk;
  std::vector<bench::Installation> runtimes;
  for (const std::string& name : runtime_names(study)) runtimes.push_back(find_installation(study, name));
  std::vector<std::string> jdks;
  for (const emit::Toolchain& jdk : emit::installed_toolchains("java")) jdks.push_back(jdk.version);
  fmt::print("{}", options.json ? report::installations_json(runtimes, jdks)
                                : report::installations_text(runtimes, jdks));
  return kDone;
}

}  // namespace

Action list_runtimes(Command& command) {
  auto options = std::make_shared<RuntimesOptions>();
  command.describe("List the runtimes that bench can use, and say how to install those that are missing",
                   "heapwright runtimes");
  command.leads_to("bench PROGRAM.mop --heap 1x,2x -o results", "to compare them");
  command.optional("FILE", "FILE", options->file, "A study file, whose own runtimes are listed too");
  command.optional("--jdk", "HOME|RELEASE", options->jdk, "The JDK of the Java runtimes that name none");
  command.flag("--json", options->json, "Print one JSON document");
  return [options] { return print_installations(*options); };
}

}  // namespace heapwright::cli
