#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>

#include <absl/status/statusor.h>

namespace cascade::server {

// Creates a data folder if need be, readable by its owner alone, and keeps other servers out of it
// for as long as the result lives. The system lets go of it however the process ends.
absl::StatusOr<std::shared_ptr<FILE>> LockDataFolder(const std::filesystem::path& folder);

}  // namespace cascade::server
