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
  std::vector<std::string> flags;      ///< Go and .NET take none, only variables.
  std::vector<std::string> variables;  ///< As in `Invocation`.
};

/// The five collectors of HotSpot, then go, dotnet, dotnet-server, node, python and the four native ones.
std::span<const Runtime> runtimes();

/// The `Error` lists the names.
const Runtime& find_runtime(std::string_view name);

}  // namespace heapwright::emit
