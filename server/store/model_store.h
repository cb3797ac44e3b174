#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/model/model.h"
#include "cascade/v1/model.pb.h"
#include "server/store/database.h"

namespace cascade::server {

// "cars", "cars@3" or "cars@prod", taken apart.
struct ModelReference {
  explicit ModelReference(const std::string& text);

  std::string name;
  std::optional<int64_t> version;
  std::optional<std::string> alias;
};

// The NOT_FOUND for a reference that leads nowhere.
absl::Status NoModel(const std::string& reference);

// What every reference meant at one moment.
struct ModelIndex {
  const v1::Model* Find(const std::string& reference) const;

  int64_t changes = -1;                       // How many the store had seen.
  std::map<std::string, v1::Model> versions;  // Under "cars@3", without their aliases.
  std::map<std::string, std::string> heads;   // From "cars" and "cars@prod" to "cars@3".
};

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

// Versions and aliases. Thread-safe.
class ModelStore {
 public:
  explicit ModelStore(Database& database) : database_(database) {}

  bool shared() const { return database_.shared(); }

  absl::StatusOr<v1::Model> Add(const ModelFile& file, const std::string& request_id);
  absl::StatusOr<v1::Model> Get(const std::string& reference);
  absl::StatusOr<ModelFile> GetFile(const std::string& reference);
  // The model with its measurement, if it has one. It may be from a folder.
  absl::StatusOr<v1::GetModelResponse> WithMeasurement(const v1::Model& model);

  // Up to `count` versions that come after the one given, by name and number.
  absl::StatusOr<std::vector<v1::Model>> List(const std::string& name, int version, int count);
  // Nothing, and cheaply, if an index with so many `changes` is still the newest.
  absl::StatusOr<std::optional<ModelIndex>> IndexUnlessAt(int64_t changes);

  absl::Status Delete(const std::string& reference);
  absl::StatusOr<v1::Model> SetAlias(const std::string& reference, const std::string& alias);
  absl::Status DeleteAlias(const std::string& reference);

 private:
  Database& database_;
};

}  // namespace cascade::server
