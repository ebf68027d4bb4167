#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace heapwright::emit {

/// A language with a choice of collector. Copy one and add to it for a heap limit or a log.
struct Runtime {
  std::string name;
  std::string language;
  std::vector<std::string> flags;      ///< For java, node or python3. Go and .NET take only variables.
  std::vector<std::string> variables;  ///< As in `Invocation`.
};

/// java-serial, java-parallel, java-g1, java-zgc, java-shenandoah, go, dotnet, dotnet-server, node, python.
std::span<const Runtime> runtimes();

/// The `Error` lists the names.
const Runtime& find_runtime(std::string_view name);

}  // namespace heapwright::emit
