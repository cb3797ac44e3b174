#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/model/model.h"
#include "cascade/v1/model.pb.h"
#include "server/store/database.h"

namespace cascade::server {

// A valid model's file, and what can be said of it before it has a name.
struct ModelFile {
  v1::Model facts;
  std::string xml;
};

v1::Model DescribeModel(const Model& model, std::string_view xml);

// Validates a cascade.
absl::StatusOr<ModelFile> ReadModelFile(std::string xml);

// Adds the next version of file.facts.name(), as part of a larger transaction.
v1::Model InsertModel(Transaction& sql, const ModelFile& file, const std::string& request_id = {});

// Versions and aliases. A `reference` is "cars", "cars@3" or "cars@prod"; one that leads nowhere
// is NOT_FOUND. Thread-safe.
class ModelStore {
 public:
  explicit ModelStore(Database& database) : database_(database) {}

  absl::StatusOr<v1::Model> Add(const ModelFile& file, const std::string& request_id);
  absl::StatusOr<v1::Model> Get(const std::string& reference);
  absl::StatusOr<ModelFile> GetFile(const std::string& reference);
  // The model with its measurement, if it has one. It may be from a folder.
  absl::StatusOr<v1::GetModelResponse> WithMeasurement(const v1::Model& model);

  // Up to `count` versions that come after the one given, by name and number.
  absl::StatusOr<std::vector<v1::Model>> List(const std::string& name, int version, int count);

  absl::Status Delete(const std::string& reference);
  absl::StatusOr<v1::Model> SetAlias(const std::string& reference, const std::string& alias);
  absl::Status DeleteAlias(const std::string& reference);

 private:
  Database& database_;
};

}  // namespace cascade::server
