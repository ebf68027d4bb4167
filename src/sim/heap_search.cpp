#include "heapwright/sim/heap_search.hpp"

#include <algorithm>
#include <cmath>

namespace heapwright::sim {
namespace {

/// A round divides what is left in four. The number is fixed, so that the answer is the same on any machine.
constexpr std::size_t kSizesInARound = 3;

/// Step 0 is known to be too small.
std::vector<Bytes> ladder(const HeapSearch& search) {
  constexpr Bytes kLargest = Bytes{1} << 50;
  std::vector<Bytes> sizes{search.least - 1, search.least};
  while (sizes.back() < kLargest) {
    const auto rise = static_cast<Bytes>(static_cast<double>(sizes.back()) * search.precision);
    sizes.push_back(std::min(sizes.back() + std::max<Bytes>(rise, 1), kLargest));
  }
  return sizes;
}

}  // namespace

std::map<Bytes, bool> search_heaps(const HeapSearch& search, const Probe& probe, const Progress& progress) {
  const std::vector<Bytes> steps = ladder(search);
  // The first stride is a power of four that at most about doubles the size.
  std::size_t stride = 1;
  double rounds = search.exhaustive ? 2 : 1;
  for (; std::pow(1 + search.precision, 4 * stride) < 2.25; stride *= 4) ++rounds;

  std::map<Bytes, bool> tried;
  double round = 0;
  const auto try_sizes = [&](const std::vector<Bytes>& sizes) {
    if (sizes.empty()) return;
    const std::vector<bool> enough =
        probe(sizes, [&](double fraction) { progress(std::min((round + fraction) / rounds, 1.0)); });
    for (std::size_t i = 0; i < sizes.size(); ++i) tried[sizes[i]] = enough[i];
    ++round;
  };

  std::size_t fails = 0;
  std::size_t fits = steps.size();  // Past the ladder until one does.
  while (fits > fails + 1) {
    std::vector<std::size_t> chosen;
    std::vector<Bytes> sizes;
    for (std::size_t step = fails; chosen.size() < kSizesInARound && step + 1 < fits;) {
      step = chosen.empty() ? std::min(step + stride, fits - 1) : step + stride;
      if (step >= fits) break;
      chosen.push_back(step);
      sizes.push_back(steps[step]);
    }
    try_sizes(sizes);
    for (const std::size_t step : chosen) {
      if (step < fits) (tried[steps[step]] ? fits : fails) = step;
    }
    if (fits < steps.size()) stride = (fits - fails + kSizesInARound) / (kSizesInARound + 1);
  }

  if (search.exhaustive && fits < steps.size()) {
    std::vector<Bytes> sizes;
    for (std::size_t step = 1; step < steps.size() && steps[step] <= 2 * steps[fits]; ++step) {
      if (!tried.contains(steps[step])) sizes.push_back(steps[step]);
    }
    try_sizes(sizes);
  }
  return tried;
}

}  // namespace heapwright::sim
