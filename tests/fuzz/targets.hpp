#pragma once

#include <array>
#include <filesystem>
#include <string_view>

namespace heapwright::fuzz {

// Each reads a file, and hands what it read to the analyses that trust the reader. An `Error` is a proper
// refusal. Any other exception, a crash or a hang is a fault.
void read_native_trace(const std::filesystem::path& path);
void read_text_trace(const std::filesystem::path& path);
void read_mop_program(const std::filesystem::path& path);
void read_gc_log(const std::filesystem::path& path);
void read_class_file(const std::filesystem::path& path);

struct Target {
  std::string_view name;  ///< Also the extension of its files.
  void (*read)(const std::filesystem::path&);
};

inline constexpr std::array kTargets{Target{"hwt", read_native_trace}, Target{"trace", read_text_trace},
                                     Target{"mop", read_mop_program}, Target{"log", read_gc_log},
                                     Target{"class", read_class_file}};

}  // namespace heapwright::fuzz
