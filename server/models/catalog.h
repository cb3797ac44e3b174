#pragma once

#include <optional>
#include <string>

#include <absl/status/statusor.h>

#include "server/models/model_cache.h"
#include "server/models/model_folders.h"
#include "server/models/model_mirror.h"
#include "server/models/served_model.h"
#include "server/store/model_store.h"

namespace cascade::server {

// Every model that the server has, as model.proto describes them: the store's, and behind those
// the folders'. Once a change has returned it holds for the next request, on every server that
// reaches the same database. Thread-safe.
class Catalog {
 public:
  Catalog(ModelStore& store, const ModelFolders& folders) : store_(store), folders_(folders) {}

  // Before anything else.
  absl::Status Start();

  // Works from memory while a shared database is down.
  absl::StatusOr<ServedModelPtr> Resolve(const std::string& reference);
  bool IsDatabaseUp() { return !mirror_ || mirror_->IsCurrent(); }

  // Returns when every server would resolve what was in the store at the call.
  void AwaitReplicas();

  // Fails unless a version can be added under this name.
  absl::Status CheckNewVersion(const std::string& name) const;

  absl::StatusOr<v1::Model> Import(const v1::ImportModelRequest& request);
  absl::StatusOr<ModelFile> Export(const std::string& reference);
  absl::StatusOr<v1::Model> Get(const std::string& reference);
  absl::StatusOr<v1::GetModelResponse> GetMeasured(const std::string& reference);
  absl::StatusOr<v1::ListModelsResponse> List(const v1::ListModelsRequest& request);
  absl::Status Delete(const std::string& reference);
  absl::StatusOr<v1::Model> SetAlias(const std::string& reference, const std::string& alias);
  absl::Status DeleteAlias(const std::string& reference);

 private:
  // Whether a folder is to answer, now that the store has said `stored`.
  bool IsInFolder(const std::string& reference, const absl::Status& stored) const;

  ModelStore& store_;
  const ModelFolders& folders_;
  ModelCache cache_{store_};
  std::optional<ModelMirror> mirror_;
};

}  // namespace cascade::server
