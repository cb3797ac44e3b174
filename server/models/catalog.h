#pragma once

#include <list>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

#include "server/models/model_folders.h"
#include "server/models/served_model.h"
#include "server/store/model_store.h"

namespace cascade::server {

// Every model that the server has, as model.proto describes them: the store's, and behind those
// the folders'. Each request looks its names up afresh, so a change takes effect with the next
// one. Thread-safe.
class Catalog {
 public:
  Catalog(ModelStore& store, const ModelFolders& folders) : store_(store), folders_(folders) {}

  absl::StatusOr<ServedModelPtr> Resolve(const std::string& reference);

  // Fails unless a version can be added under this name.
  absl::Status CheckNewVersion(const std::string& name) const;

  absl::StatusOr<v1::Model> Import(const v1::ImportModelRequest& request);
  absl::StatusOr<ModelFile> Export(const std::string& reference);
  absl::StatusOr<v1::Model> Get(const std::string& reference);
  absl::StatusOr<v1::GetModelResponse> GetMeasured(const std::string& reference);
  absl::StatusOr<v1::ListModelsResponse> List(const v1::ListModelsRequest& request);
  absl::Status Delete(const std::string& reference);
  absl::StatusOr<v1::Model> SetAlias(const std::string& reference, const std::string& alias);
  absl::Status DeleteAlias(const std::string& reference) { return store_.DeleteAlias(reference); }

 private:
  // Whether a folder is to answer, now that the store has said `stored`.
  bool IsInFolder(const std::string& reference, const absl::Status& stored) const;
  ServedModelPtr FindCached(const v1::Model& version);

  ModelStore& store_;
  const ModelFolders& folders_;
  std::mutex load_mutex_;  // So that a burst of requests for a new version parses it once.
  std::mutex cache_mutex_;
  std::list<ServedModelPtr> cache_;  // Stored versions, the latest used first.
};

}  // namespace cascade::server
