#include <array>
#include <charconv>
#include <stdexcept>
#include <string>

#include "heapwright/runtime/heap.hpp"

namespace heapwright::runtime {
namespace {

struct NamedCollector {
  std::string_view name;
  CollectorFactory factory;
};

constexpr auto kNamedCollectors = std::to_array<NamedCollector>(
    {{"mark-sweep", mark_sweep}, {"semispace", semispace}, {"sogc", sogc}, {"boehm", boehm}});

CollectorFactory parse_collector(std::string_view text) {
  std::string names;
  for (const auto& [name, factory] : kNamedCollectors) {
    if (name == text) return factory;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  throw std::invalid_argument("the collectors are " + names);
}

/// As for -Xmx, or with a fraction.
std::size_t parse_bytes(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  std::string_view unit(end, text.end());
  if (unit.ends_with('b') || unit.ends_with('B')) unit.remove_suffix(1);
  const std::size_t found = unit.size() == 1 ? std::string_view("kKmMgGtT").find(unit[0]) : unit.npos;
  if (found != unit.npos) number *= static_cast<double>(std::size_t{1} << (found / 2 + 1) * 10);
  if (error != std::errc() || (!unit.empty() && found == unit.npos) || !(number >= 1 && number < 0x1p60))
    throw std::invalid_argument("a size is written as 4096, 512k, 64m or 1.5g");
  return static_cast<std::size_t>(number);
}

std::uint64_t parse_period(std::string_view text) {
  std::uint64_t period = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), period);
  if (error != std::errc() || end != text.end() || period == 0)
    throw std::invalid_argument("it takes a count of allocations, from 1");
  return period;
}

}  // namespace

bool apply_flag(Options& options, const char* argument) try {
  const std::string_view whole = argument;
  const std::string_view name = whole.substr(0, whole.find('='));
  const std::string_view value = whole.substr(name.size() + (name != whole));
  if (name == "--stress") {
    options.stress = name == whole ? 1 : parse_period(value);
  } else if (name != "--gc" && name != "--heap" && name != "--pool-size") {
    return false;
  } else if (name == whole) {
    throw std::invalid_argument("its value follows an equals sign");
  } else if (name == "--gc") {
    options.collector = parse_collector(value);
  } else {
    (name == "--heap" ? options.heap_bytes : options.pool_bytes) = parse_bytes(value);
  }
  return true;
} catch (const std::invalid_argument& error) {
  throw std::invalid_argument(std::string(argument) + ": " + error.what());
}

}  // namespace heapwright::runtime
