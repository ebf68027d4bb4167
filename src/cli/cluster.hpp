#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heapwright/dist/process.hpp"
#include "heapwright/sweep/execute.hpp"
#include "mpi/transport.hpp"

namespace heapwright::cli {

/// This process's part in a job that `mpirun` started. Until it joins one, it is a job of one rank.
///
/// Ranks meet in exchanges, in which all take part. A rank that fails brings its error to the next one
/// in place of its data. So every rank learns of it, none is left waiting, and it is printed once.
class Cluster {
 public:
  /// Joins the other ranks, if there are any. Where MPI cannot be loaded, rank 0 says so and works alone, and
  /// this is false for the others.
  bool join();
  /// The last exchange. Gives the error of the whole job, if any rank had one.
  std::optional<std::string> settle(const std::optional<std::string>& own_error);
  void leave();

  /// Whether this is the rank that prints.
  [[nodiscard]] bool leads() const { return place_.rank == 0; }
  /// Its share of this machine, and its way to the other ranks.
  sweep::Resources resources();
  /// Its way to send messages to single ranks, if there are others.
  std::optional<dist::Peers> peers();

 private:
  std::vector<std::string> exchange(char kind, const std::string& part);

  const Transport* transport_ = nullptr;
  Transport::Place place_;
  std::optional<std::string> error_;  // Once every rank knows of it.
};

Cluster& cluster();

}  // namespace heapwright::cli
