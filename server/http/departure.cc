#include "server/http/departure.h"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <filesystem>
#include <string>
#include <utility>

namespace cascade::server {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds kInterval(20);

// `get` is getsockname or getpeername.
bool HasEnd(int socket, decltype(getpeername) get, const Endpoint& end) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t length = sizeof storage;
  char host[NI_MAXHOST];
  char port[NI_MAXSERV];
  return get(socket, address, &length) == 0 &&
         getnameinfo(address, length, host, sizeof host, port, sizeof port,
                     NI_NUMERICHOST | NI_NUMERICSERV) == 0 &&
         end.host == host && std::to_string(end.port) == port;
}

}  // namespace

Departure::Departure(Endpoint server, Endpoint client)
    : server_(std::move(server)),
      client_(std::move(client)),
      next_look_(Clock::now() + kInterval) {}

bool Departure::Happened() {
  const Clock::time_point now = Clock::now();
  Clock::time_point due = next_look_;
  if (now >= due && next_look_.compare_exchange_strong(due, now + kInterval) && Look()) {
    happened_ = true;
  }
  return happened_;
}

bool Departure::Look() {
  if (socket_ < 0) {
    std::error_code error;
    for (fs::directory_iterator file("/proc/self/fd", error), end; file != end && socket_ < 0;
         file.increment(error)) {
      const int number = std::stoi(file->path().filename());
      if (HasEnd(number, getpeername, client_) && HasEnd(number, getsockname, server_)) {
        socket_ = number;
      }
    }
    if (socket_ < 0) return !error;  // A connection that was reset has no peer.
  }
  pollfd watch{.fd = socket_, .events = POLLRDHUP};
  return poll(&watch, 1, 0) > 0;
}

}  // namespace cascade::server
