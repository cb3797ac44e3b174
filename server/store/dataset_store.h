#pragma once

#include <chrono>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/v1/dataset.pb.h"
#include "server/store/database.h"

namespace cascade::server {

// When the chunks of an upload that has made no dataset count as abandoned. Calls do not say which
// upload they belong to, so it is only when all are quiet that a slow one cannot be harmed.
struct UploadGrace {
  std::chrono::milliseconds longest = std::chrono::hours(24);  // Since a call named the chunk.
  std::chrono::milliseconds quiet = std::chrono::hours(1);     // Since any upload made a call.
  std::chrono::milliseconds quiet_on_full_disk = std::chrono::minutes(1);
};

// Chunks, and the datasets made of them, as dataset.proto describes. Thread-safe.
class DatasetStore {
 public:
  explicit DatasetStore(Database& database, UploadGrace grace = {})
      : database_(database), grace_(grace) {}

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
  // The same, and ends all holds, if uploads have just become quiet. It is cheap otherwise.
  absl::Status CollectAbandoned();

 private:
  absl::StatusOr<v1::Dataset> Extend(const std::string& base, const v1::Manifest& added);

  Database& database_;
  const UploadGrace grace_;
};

// Finds a dataset, which is then not deleted before the transaction ends.
absl::StatusOr<v1::Dataset> LockDataset(Transaction& sql, const std::string& name);

}  // namespace cascade::server
