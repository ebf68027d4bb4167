// Serves a function over HTTP on loopback, one request to a connection. /stats gives the heap's statistics.

#include "host.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <system_error>
#include <thread>
#include <vector>

#include "heapwright/runtime/heap.hpp"

namespace {

using namespace heapwright::runtime;

constexpr int kWorkers = 4;

/// Prints the address. With port 0, the system chooses one.
int listen_on_loopback(std::uint16_t port) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int on = 1;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(listener, generic, size) != 0 || listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, generic, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot listen on port " + std::to_string(port));
  std::printf("http://127.0.0.1:%d\n", ntohs(address.sin_port));
  std::fflush(stdout);
  return listener;
}

/// Empty unless a GET comes, with a head of at most 8 KB and no silence of 5 seconds.
std::string read_path(int connection) {
  const timeval patience{.tv_sec = 5};
  setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  std::array<char, 8192> buffer{};
  std::string_view head;
  while (head.find("\r\n\r\n") == head.npos) {
    const ssize_t count = read(connection, buffer.data() + head.size(), buffer.size() - head.size());
    if (count < 0 && errno == EINTR) continue;  // Boehm's collector stops threads by a signal.
    if (count <= 0) return {};
    head = {buffer.data(), head.size() + count};
  }
  return head.starts_with("GET /") ? std::string(head.substr(4, head.find(' ', 4) - 4)) : "";
}

std::string reply_with(const char* status, const std::string& body) {
  return std::string("HTTP/1.1 ") + status +
         "\r\nConnection: close\r\nContent-Type: text/plain\r\nContent-Length: " +
         std::to_string(body.size()) + "\r\n\r\n" + body;
}

std::string reply_to(const std::string& path, Heap& heap) try {
  if (path.empty()) return reply_with("400 Bad Request", "");
  std::string body;
  if (path == "/stats") {
    for_each_figure(heap.statistics(), [&](const char* name, std::uint64_t value) {
      body.append(name).append(" ").append(std::to_string(value)).append("\n");
    });
  } else {
    const Request request;
    body = handle(path);
  }
  return reply_with(body.empty() ? "404 Not Found" : "200 OK", body);
} catch (const std::bad_alloc&) {
  return reply_with("503 Service Unavailable", "out of memory\n");
}

/// Collections go on without this thread while `wait` runs.
template <typename Wait>
auto blocked(Wait wait) {
  const Blocking blocking;
  return wait();
}

void serve(int listener, Heap& heap) {
  const Thread attached;
  for (;;) {
    const int connection = blocked([&] { return accept(listener, nullptr, nullptr); });
    if (connection < 0) continue;
    const std::string reply = reply_to(blocked([&] { return read_path(connection); }), heap);
    blocked([&] { return send(connection, reply.data(), reply.size(), MSG_NOSIGNAL); });
    close(connection);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const char* usage = "usage: function-host PORT [--gc=NAME] [--heap=SIZE] [--pool-size=SIZE] [--stress[=N]]";
  const std::string_view digits = argc > 1 ? argv[1] : "";
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end()) throw std::invalid_argument(usage);
  Options options{.heap_bytes = 1 << 20};
  for (int index = 2; index < argc; ++index) {
    if (!apply_flag(options, argv[index])) throw std::invalid_argument(usage);
  }

  Heap heap(options);
  set_up();
  const int listener = listen_on_loopback(port);
  const Blocking blocking;
  std::vector<std::jthread> workers;
  for (int count = 0; count < kWorkers; ++count) workers.emplace_back(serve, listener, std::ref(heap));
} catch (const std::bad_alloc&) {
  std::fputs("function-host: the set-up phase ran out of memory\n", stderr);
  return 3;
} catch (const std::exception& error) {
  std::fprintf(stderr, "function-host: %s\n", error.what());
  return 2;
}
