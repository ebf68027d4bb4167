#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace heapwright::cli {

/// All that needs MPI. It is `heapwright_transport` in a library that is loaded only under `mpirun`, so the
/// program builds and starts without MPI. A fault in MPI itself ends the whole job, with MPI's own message.
struct Transport {
  struct Place {
    std::size_t rank = 0;
    std::size_t count = 1;
  };

  Place (*start)();
  /// Every rank calls it with its own part, and gets all the parts in the order of the ranks.
  std::vector<std::string> (*exchange)(const std::string& part);
  void (*stop)();

  /// To one rank, without waiting for it.
  void (*send)(std::size_t rank, std::string bytes);
  /// Gives false if nothing has arrived.
  bool (*receive)(std::string& bytes);
  /// Every rank calls it after its last `send`. It discards what has not been received.
  void (*drain)();
};

}  // namespace heapwright::cli
