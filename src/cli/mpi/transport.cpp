#include "transport.hpp"

#include <mpi.h>

#include <chrono>
#include <cstdint>
#include <list>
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

/// The messages between pairs of ranks, since the last `drain`.
struct Mail {
  struct Letter {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  std::list<Letter> leaving;  // MPI may still read these.
  std::vector<std::uint64_t> sent = std::vector<std::uint64_t>(place().count);
  std::uint64_t received = 0;
};

Mail& mail() {
  static Mail only;
  return only;
}

bool is_done(MPI_Request& request) {
  int done = 0;
  MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

void forget_what_has_left() {
  auto& leaving = mail().leaving;
  while (!leaving.empty() && is_done(leaving.front().request)) leaving.pop_front();
}

void send(std::size_t rank, std::string bytes) {
  Mail::Letter& letter = mail().leaving.emplace_back(Mail::Letter{std::move(bytes)});
  MPI_Isend(letter.bytes.data(), static_cast<int>(letter.bytes.size()), MPI_BYTE, static_cast<int>(rank), 0,
            MPI_COMM_WORLD, &letter.request);
  ++mail().sent[rank];
  forget_what_has_left();
}

bool receive(std::string& bytes) {
  int found = 0;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
  if (found == 0) return false;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  bytes.resize(size);
  MPI_Recv(bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  ++mail().received;
  return true;
}

void drain() {
  std::uint64_t addressed = 0;
  MPI_Request counting = MPI_REQUEST_NULL;
  MPI_Ireduce_scatter_block(mail().sent.data(), &addressed, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD,
                            &counting);
  for (std::string unwanted; !is_done(counting) || mail().received < addressed || !mail().leaving.empty();) {
    if (!receive(unwanted)) std::this_thread::sleep_for(std::chrono::microseconds(100));
    forget_what_has_left();
  }
  mail() = {};
}

}  // namespace

extern "C" const Transport heapwright_transport{start, exchange, stop, send, receive, drain};

}  // namespace heapwright::cli
