#include "cluster.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "heapwright/base/error.hpp"

namespace heapwright::cli {
namespace {

// The first byte of a rank's part in an exchange.
constexpr char kData = 'd';
constexpr char kFinished = 'f';
constexpr char kFailed = 'e';

/// One of the numbers that `mpirun` gives each process.
std::size_t launched_with(const char* variable) {
  const char* text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
}

/// The first rank's error, which is named only if the ranks do not all have the same.
std::optional<std::string> error_among(const std::vector<std::string>& parts) {
  const auto failed = std::ranges::find_if(parts, [](const std::string& part) { return part[0] == kFailed; });
  const auto rank = failed - parts.begin();
  if (failed != parts.end()) {
    if (std::ranges::all_of(parts, [&](const std::string& part) { return part == *failed; }))
      return failed->substr(1);
    return fmt::format("rank {}: {}", rank, failed->substr(1));
  }
  if (std::ranges::all_of(parts, [&](const std::string& part) { return part[0] == parts[0][0]; }))
    return std::nullopt;
  return "the ranks were not all given the same command";
}

}  // namespace

bool Cluster::join() {
  if (launched_with("OMPI_COMM_WORLD_SIZE") < 2) return true;
  const std::filesystem::path path =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() /
      "lib/heapwright/libheapwright_mpi.so";
  // Open MPI's own plug-ins look for its symbols among the global ones.
  if (void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    transport_ = static_cast<const Transport*>(dlsym(library, "heapwright_transport"));
  }
  if (transport_ != nullptr) {
    place_ = transport_->start();
    return true;
  }
  if (launched_with("OMPI_COMM_WORLD_RANK") != 0) return false;
  fmt::print(stderr, "Warning: rank 0 does all the work, since MPI cannot be loaded: {}\n",
             exists(path) ? dlerror() : "heapwright was built without Open MPI (libopenmpi-dev)");
  return true;
}

std::vector<std::string> Cluster::exchange(char kind, const std::string& part) {
  std::vector<std::string> parts = transport_->exchange(kind + part);
  error_ = error_among(parts);
  for (std::string& each : parts) each.erase(0, 1);
  return parts;
}

std::optional<std::string> Cluster::settle(const std::optional<std::string>& own_error) {
  if (transport_ == nullptr) return own_error;
  if (!error_) exchange(own_error ? kFailed : kFinished, own_error.value_or(""));
  return error_;
}

void Cluster::leave() {
  if (transport_ != nullptr) transport_->stop();
}

sweep::Resources Cluster::resources() {
  if (transport_ == nullptr) return sweep::Resources::of_machine();
  sweep::Resources resources =
      sweep::Resources::of_machine(std::max<std::size_t>(launched_with("OMPI_COMM_WORLD_LOCAL_SIZE"), 1));
  resources.ranks = {place_.rank, place_.count, [this](const std::string& part) {
                       std::vector<std::string> parts = exchange(kData, part);
                       if (error_) throw Error(*error_);
                       return parts;
                     }};
  return resources;
}

std::optional<dist::Peers> Cluster::peers() {
  if (transport_ == nullptr) return std::nullopt;
  return dist::Peers{static_cast<dist::NodeId>(place_.rank), transport_->send, transport_->receive,
                     transport_->drain, resources().ranks.exchange};
}

Cluster& cluster() {
  static Cluster only;
  return only;
}

}  // namespace heapwright::cli
