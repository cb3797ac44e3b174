#pragma once

#include <atomic>
#include <chrono>

#include "server/access/endpoint.h"

namespace cascade::server {

// Notices that the client of an HTTP request has closed its connection. The HTTP library does not
// show its handlers the socket, so a request that lasts looks it up by its two ends.
class Departure {
 public:
  // The hosts are numeric.
  Departure(Endpoint server, Endpoint client);

  // Thread-safe, and cheap: it asks the kernel only every 20 ms.
  bool Happened();

 private:
  bool Look();

  const Endpoint server_;
  const Endpoint client_;
  std::atomic<std::chrono::steady_clock::time_point> next_look_;
  std::atomic<int> socket_ = -1;
  std::atomic<bool> happened_ = false;
};

}  // namespace cascade::server
