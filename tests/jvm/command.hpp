#pragma once

#include <fmt/format.h>

#include <map>

#include "heapwright/record/program.hpp"
#include "heapwright/trace/native/reader.hpp"
#include "jdks.hpp"

namespace heapwright::testing {

/// Runs shell scripts in a folder of their own, where `heapwright` and `java` are the ones under test and
/// $JAR holds the test programs.
class CommandTest : public JdkTest {
 protected:
  struct Outcome {
    record::Exit exit;
    std::string out;
    std::string err;
  };

  /// `await` waits for a command to succeed.
  Outcome shell(const std::string& script) {
    const std::string prelude =
        "cd \"$1\" && exec >out 2>err </dev/null; PATH=$2:$3/bin:$PATH;"
        "await() { for _ in {1..1200}; do \"$@\" && return; sleep 0.05; done; echo gave up on \"$@\"; }; ";
    const std::string programs = std::filesystem::path(HEAPWRIGHT_PROGRAM).parent_path();
    record::Program bash({"bash", "-c", prelude + script, "bash", folder_.path(), programs, GetParam().home},
                         {"JAR=" PROGRAMS_JAR});
    const record::Exit exit = bash.wait();
    return {exit, read_file(folder_.path() / "out"), read_file(folder_.path() / "err")};
  }

  struct Census {
    std::map<std::string, std::uint64_t> made;
    std::map<std::string, std::uint64_t> alive;
    std::uint64_t objects = 0;
    trace::Ending ending;
  };

  Census census(const std::string& name = "t.hwt") {
    Census census;
    std::vector<SiteId> sites{SiteId::kNone};
    const auto source = trace::native::open(folder_.path() / name, trace::kDeaths);
    for_each_event(*source, no_progress, [&](const trace::Event& event) {
      if (event.op == trace::Op::kAllocate) sites.push_back(event.site());
      const std::string& type = source->catalog().class_of(sites[raw(event.object)]).name;
      if (event.op == trace::Op::kAllocate) {
        ++census.made[type];
        ++census.alive[type];
      } else {
        --census.alive[type];
      }
    });
    census.objects = sites.size() - 1;
    census.ending = source->ending();
    return census;
  }
};

}  // namespace heapwright::testing
