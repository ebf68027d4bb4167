#include "transport.hpp"

#include <mpi.h>

#include <chrono>
#include <numeric>
#include <thread>

namespace heapwright::cli {
namespace {

Transport::Place place() {
  int rank = 0;
  int count = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(count)};
}

Transport::Place start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  return place();
}

/// MPI's own waiting spins, and would take a core from the ranks that still work.
void wait_for_all() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

std::vector<std::string> exchange(const std::string& part) {
  wait_for_all();
  const auto size = static_cast<int>(part.size());
  std::vector<int> sizes(place().count);
  MPI_Allgather(&size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::vector<int> starts(sizes.size());
  std::exclusive_scan(sizes.begin(), sizes.end(), starts.begin(), 0);
  std::string all(starts.back() + sizes.back(), '\0');
  MPI_Allgatherv(part.data(), size, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE,
                 MPI_COMM_WORLD);

  std::vector<std::string> parts;
  for (std::size_t rank = 0; rank < sizes.size(); ++rank)
    parts.push_back(all.substr(starts[rank], sizes[rank]));
  return parts;
}

void stop() {
  // `mpirun` kills the rest when one rank exits with an error, so none may leave before rank 0 has printed
  // it.
  wait_for_all();
  MPI_Finalize();
}

}  // namespace

extern "C" const Transport heapwright_transport{start, exchange, stop};

}  // namespace heapwright::cli
