#pragma once

#include <cstdint>
#include <string>

namespace heapwright::mop {

struct RandomOptions {
  static constexpr std::uint32_t kMaxMethods = 200;

  std::uint64_t seed = 1;
  std::uint32_t methods = 8;
  bool threads = true;
};

/// The text of a valid program that ends, has no fault and no race, and is the same for the same options.
std::string random_program(const RandomOptions& options);

}  // namespace heapwright::mop
