#pragma once

#include <cstdint>
#include <vector>

#include "heapwright/dist/audit.hpp"
#include "heapwright/dist/host.hpp"

namespace heapwright::dist {

/// Frees one node's garbage, without any message.
class Reclaimer {
 public:
  /// `audit` may be null.
  Reclaimer(Host& host, Audit* audit) : host_(host), audit_(audit) {}

  /// Frees what global marking has left white, entering or not.
  void end_cycle();
  /// If the space has doubled, frees what neither a root nor an entering reference reaches. Only at a cut,
  /// and between cycles.
  void collect_if_grown();

 private:
  std::uint64_t sweep(bool is_global);

  Host& host_;
  Audit* audit_;
  std::uint64_t survivors_ = 0;
  std::vector<const Object*> unscanned_;
};

}  // namespace heapwright::dist
