#pragma once

#include <absl/status/statusor.h>

#include "server/access/tokens.h"
#include "server/server.h"

namespace cascade::server {

// Who gets into a server with these options. Beyond loopback it is never everyone by accident: with
// no token configured, it makes one in the data folder, or fails if the database is shared.
absl::StatusOr<Tokens> TokensOf(const ServerOptions& options);

}  // namespace cascade::server
