#pragma once

#include <absl/status/status.h>

#include "server/store/database.h"

namespace cascade::server {

// Creates the tables in an empty database, or adds what an earlier release's lacks.
absl::Status UpgradeSchema(Transaction& sql);

}  // namespace cascade::server
