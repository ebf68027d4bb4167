#pragma once

#include <algorithm>
#include <cstdio>

#include "command.hpp"
#include "heapwright/base/error.hpp"

namespace heapwright::cli {

/// Does `job` for each file, whatever was wrong with those before it, and gives the worst exit status.
inline int for_each_file(const std::vector<std::string>& files,
                         const std::function<int(const std::string&)>& job) {
  if (files.size() == 1) return job(files.front());
  int status = kDone;
  for (const std::string& file : files) {
    std::fflush(stdout);
    try {
      status = std::max(status, job(file));
    } catch (const Error& error) {
      fmt::print(stderr, "heapwright: {}\n", error.what());
      status = kBadInput;
    }
  }
  return status;
}

}  // namespace heapwright::cli
