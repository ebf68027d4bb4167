// A function that factorises numbers. Its table of primes lasts, and the lists that requests make do not,
// except for the one that /keep/N lets escape.

#include <charconv>
#include <vector>

#include "heapwright/runtime/heap.hpp"
#include "host.hpp"

namespace {

using namespace heapwright::runtime;

constexpr Type kLink = Type::instance(1, sizeof(std::uint32_t));  // The next link, then a number.

Global primes;  // All that have 16 bits, in rising order.
Global kept;

std::uint32_t& number_in(Ref link) { return *link->data<std::uint32_t>(); }

void push(Root& list, std::uint32_t number) {
  const Root link = make(kLink);
  number_in(link) = number;
  at(link, 0) = list;
  list = link;
}

Ref factorise(std::uint32_t number) {
  Root factors;
  for (Root prime = primes; prime != nullptr && number > 1; prime = at(prime, 0)) {
    for (; number % number_in(prime) == 0; number /= number_in(prime)) push(factors, number_in(prime));
  }
  if (number > 1) push(factors, number);
  return factors;
}

/// It reaches no safepoint, and so needs no roots.
std::string text_of(Ref list) {
  std::string text;
  for (; list != nullptr; list = at(list, 0))
    text += (text.empty() ? "" : " ") + std::to_string(number_in(list));
  return text + '\n';
}

}  // namespace

void set_up() {
  std::vector<bool> is_composite(1 << 16);
  for (std::size_t factor = 2; factor < 256; ++factor) {
    for (std::size_t multiple = 2 * factor; multiple < is_composite.size(); multiple += factor)
      is_composite[multiple] = true;
  }
  Root list;
  for (std::uint32_t number = is_composite.size() - 1; number >= 2; --number) {
    if (!is_composite[number]) push(list, number);
  }
  primes = list;
}

std::string handle(std::string_view path) {
  if (path == "/kept") return text_of(kept);
  const bool keeps = path.starts_with("/keep/");
  if (!keeps && !path.starts_with("/factors/")) return {};
  const std::string_view digits = path.substr(path.find('/', 1) + 1);
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || number < 2) return {};
  const Root factors = factorise(number);
  if (keeps) kept = factors;
  return text_of(factors);
}
