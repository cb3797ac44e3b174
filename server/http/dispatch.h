#pragma once

#include "cascade/base/stop_check.h"
#include "server/access/endpoint.h"
#include "server/backend.h"

namespace httplib {
class Server;
}

namespace cascade::server {

// Makes `server` answer the routes, /healthz and the console's files. `stop` ends running scans.
void AddHandlers(httplib::Server& server, Backend& backend, const Endpoint& endpoint,
                 const StopCheck& stop);

}  // namespace cascade::server
