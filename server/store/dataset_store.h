#pragma once

#include <chrono>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/v1/dataset.pb.h"
#include "server/store/database.h"

namespace cascade::server {

// Chunks, and the datasets made of them, as dataset.proto describes. Thread-safe.
class DatasetStore {
 public:
  // `grace` is how long an upload may rest before its chunks are collected.
  explicit DatasetStore(Database& database,
                        std::chrono::milliseconds grace = std::chrono::hours(24))
      : database_(database), grace_ms_(grace.count()) {}

  absl::StatusOr<v1::FindMissingChunksResponse> FindMissing(
      const v1::FindMissingChunksRequest& request);
  absl::Status Put(const v1::PutChunksRequest& request);

  absl::StatusOr<v1::Dataset> Create(const v1::CreateDatasetRequest& request);
  absl::StatusOr<v1::Dataset> Get(const std::string& name);
  absl::StatusOr<v1::ListDatasetsResponse> List(const v1::ListDatasetsRequest& request);
  absl::Status Delete(const std::string& name);

  absl::StatusOr<v1::Manifest> GetManifest(const std::string& name);
  absl::StatusOr<std::string> ReadItem(const v1::Item& item);

  // Frees the chunks that no dataset uses and no upload holds.
  absl::Status CollectGarbage();

 private:
  absl::StatusOr<v1::Dataset> Extend(const std::string& base, const v1::Manifest& added);

  Database& database_;
  const int64_t grace_ms_;
};

// As part of a larger transaction.
absl::StatusOr<v1::Dataset> FindDataset(Transaction& sql, const std::string& name);

}  // namespace cascade::server
