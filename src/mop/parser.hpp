#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "heapwright/mop/program.hpp"

namespace heapwright::mop {

/// Parses and checks. The `Error` shows the first mistake of each faulty method, under the name `file`.
Program parse(std::string text, std::string file);

Program parse_file(const std::filesystem::path& path);

/// Applies each NAME=VALUE of `--set`.
void set_parameters(Program& program, const std::vector<std::string>& assignments);

}  // namespace heapwright::mop
