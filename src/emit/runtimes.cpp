#include "heapwright/emit/runtimes.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/base/spelling.hpp"

namespace heapwright::emit {

std::span<const Runtime> runtimes() {
  static const std::vector<Runtime> kAll{
      {"java-serial", "java", {"-XX:+UseSerialGC"}},
      {"java-parallel", "java", {"-XX:+UseParallelGC"}},
      {"java-g1", "java", {"-XX:+UseG1GC"}},
      {"java-zgc", "java", {"-XX:+UseZGC"}},
      {"java-shenandoah", "java", {"-XX:+UseShenandoahGC"}},
      {"go", "go"},
      {"dotnet", "csharp", {}, {"DOTNET_gcServer=0"}},
      {"dotnet-server", "csharp", {}, {"DOTNET_gcServer=1"}},
      {"node", "js"},
      {"python", "python"},
      {"native-mark-sweep", "cpp", {"--gc=mark-sweep"}},
      {"native-semispace", "cpp", {"--gc=semispace"}},
      {"native-sogc", "cpp", {"--gc=sogc"}},
      {"native-boehm", "cpp", {"--gc=boehm"}},
  };
  return kAll;
}

const Runtime& find_runtime(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Runtime& runtime : runtimes()) {
    if (runtime.name == name) return runtime;
    names.push_back(runtime.name);
  }
  fail("{}", no_such("runtime", name, names));
}

}  // namespace heapwright::emit
