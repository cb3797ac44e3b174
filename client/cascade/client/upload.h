#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/client/client.h"
#include "cascade/dataset/dataset.h"

namespace cascade::client {

struct UploadProgress {
  int64_t files_read = 0;
  int64_t files = 0;
  int64_t bytes_read = 0;
  int64_t bytes_sent = 0;  // The server had the rest.
};

struct UploadOptions {
  // Empty reads the items of LoadDataset from their files.
  ItemReader read;
  // Called on several threads, but on one at a time.
  std::function<void(const UploadProgress&)> on_progress;
  // A dataset on the server, whose files the new one is to have too.
  std::string base;
};

// Sends what the server lacks of a dataset, so running it again resumes it. Beyond the labels it
// holds a few batches of 4 MiB, whatever the size of the files.
absl::StatusOr<v1::Dataset> UploadDataset(const Client& client, const Dataset& dataset,
                                          const UploadOptions& options = {});

}  // namespace cascade::client
