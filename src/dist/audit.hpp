#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "heapwright/base/id_map.hpp"
#include "heapwright/dist/host.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::dist {

/// Holds each sweep against the deaths in the trace, which it reads for itself.
class Audit {
 public:
  /// Whether a run with these options is audited. An unsound barrier always is, to count what it loses.
  static bool is_wanted(const Options& options) {
    return options.verify || !options.barrier.verdict().is_sound();
  }

  /// `concerns` tells the objects of the spaces that it is to check, among those that exist.
  Audit(const trace::Opener& open, std::function<bool(std::uint64_t)> concerns)
      : source_(open(trace::kAllocations | trace::kDeaths)), concerns_(std::move(concerns)) {}

  /// Just before the white objects are freed. A global cycle must keep none that was dead at its flip.
  void check_sweep(Host& host, bool is_global);

 private:
  void read_deaths(std::uint64_t objects);

  std::unique_ptr<trace::Source> source_;
  std::function<bool(std::uint64_t)> concerns_;
  std::span<const trace::Event> unread_;
  bool ended_ = false;
  std::uint64_t allocated_ = 0;
  IdMap<std::uint64_t> died_after_;  // That many allocations. Only objects that have not been freed.
};

}  // namespace heapwright::dist
