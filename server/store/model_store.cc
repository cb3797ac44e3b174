#include "server/store/model_store.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/model/xml.h"
#include "cascade/wire/digest.h"
#include "cascade/wire/geometry.h"
#include "cascade/wire/names.h"
#include "cascade/wire/text.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

constexpr char kAliasesOfVersion[] =
    "SELECT alias FROM aliases WHERE name = ? AND version = ? ORDER BY alias";

// Every change of a version or an alias starts with this. The counter's row also makes them take
// turns.
void CountChange(Transaction& sql) { NextNumber(sql, "model changes"); }

absl::StatusOr<v1::Model> WithAliases(Transaction& sql, const Row& row) {
  CASCADE_ASSIGN_OR_RETURN(v1::Model model, ParseStored<v1::Model>(row[0].bytes));
  for (const Row& alias : sql.Run(kAliasesOfVersion, {model.name(), model.version()})) {
    model.add_aliases(alias[0].bytes);
  }
  return model;
}

absl::StatusOr<v1::Model> Find(Transaction& sql, const std::string& text) {
  const ModelReference reference(text);
  std::optional<Row> row;
  if (reference.version) {
    row = sql.First("SELECT message FROM models WHERE name = ? AND version = ?",
                    {reference.name, *reference.version});
  } else if (reference.alias) {
    row = sql.First(
        "SELECT message FROM aliases JOIN models USING (name, version) WHERE name = ? AND alias = "
        "?",
        {reference.name, *reference.alias});
  } else {
    row = sql.First(
        "SELECT message FROM models WHERE name = ? ORDER BY partial, version DESC LIMIT 1",
        {reference.name});
  }
  if (!row) return NoModel(text);
  return WithAliases(sql, *row);
}

const char* FamilyName(FeatureFamily family) {
  switch (family) {
    case FeatureFamily::kHaar:
      return "haar";
    case FeatureFamily::kLbp:
      return "lbp";
    case FeatureFamily::kHog:
      return "hog";
    case FeatureFamily::kPatches:
      return "patches";
    case FeatureFamily::kChannels:
      return "channels";
  }
  return "";
}

}  // namespace

ModelReference::ModelReference(const std::string& text) : name(text.substr(0, text.find('@'))) {
  if (name.size() == text.size()) return;
  const std::string suffix = text.substr(name.size() + 1);
  if (int64_t number = 0; absl::SimpleAtoi(suffix, &number)) {
    version = number;
  } else {
    alias = suffix;
  }
}

absl::Status NoModel(const std::string& reference) {
  return absl::NotFoundError(
      absl::StrCat("there is no model ", Quoted(reference), ": see `cascadectl model list`"));
}

const v1::Model* ModelIndex::Find(const std::string& reference) const {
  const ModelReference parts(reference);
  const auto head = heads.find(reference);
  if (!parts.version && head == heads.end()) return nullptr;
  const auto found =
      versions.find(parts.version ? absl::StrCat(parts.name, "@", *parts.version) : head->second);
  return found == versions.end() ? nullptr : &found->second;
}

v1::Model DescribeModel(const Model& model, std::string_view xml) {
  const ModelSpec& spec = model.spec();
  v1::Model facts;
  facts.set_label(wire::ValidUtf8(spec.label));
  facts.set_features(FamilyName(model.family()));
  *facts.mutable_window() = wire::ToProto(spec.window);
  facts.set_stages(spec.stages.size());
  for (const Stage& stage : spec.stages) facts.set_trees(facts.trees() + stage.trees.size());
  if (spec.min_score) facts.set_min_score(*spec.min_score);
  facts.set_size_bytes(xml.size());
  facts.set_sha256(absl::BytesToHexString(wire::Digest(xml)));
  return facts;
}

absl::StatusOr<ModelFile> ReadModelFile(std::string xml) {
  CASCADE_ASSIGN_OR_RETURN(const Model model, ReadModelXml(xml));
  return ModelFile{DescribeModel(model, xml), std::move(xml)};
}

v1::Model InsertModel(Transaction& sql, const ModelFile& file, const std::string& request_id) {
  CountChange(sql);
  v1::Model model = file.facts;
  model.set_version(NextNumber(sql, "models/" + model.name()));
  *model.mutable_create_time() = Now(sql);
  sql.Run("INSERT INTO models VALUES (?, ?, ?, NULLIF(?, ''), ?, ?)",
          {model.name(), model.version(), model.partial(), request_id,
           Blob{model.SerializeAsString()}, Blob{file.xml}});
  return model;
}

absl::StatusOr<v1::Model> ModelStore::Add(const ModelFile& file, const std::string& request_id) {
  CASCADE_RETURN_IF_ERROR(wire::CheckModelName(file.facts.name()));
  CASCADE_RETURN_IF_ERROR(CheckRequestId(request_id));
  CASCADE_RETURN_IF_ERROR(database_.CheckRoom(file.xml.size()));
  return database_.Transact(Access::kWrite, [&](Transaction& sql) -> absl::StatusOr<v1::Model> {
    const auto earlier = sql.First("SELECT message FROM models WHERE request_id = ?", {request_id});
    if (!earlier) return InsertModel(sql, file, request_id);
    CASCADE_ASSIGN_OR_RETURN(v1::Model model, WithAliases(sql, *earlier));
    if (model.name() == file.facts.name() && model.sha256() == file.facts.sha256()) return model;
    return ReusedRequestId();
  });
}

absl::StatusOr<v1::Model> ModelStore::Get(const std::string& reference) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) { return Find(sql, reference); });
}

absl::StatusOr<ModelFile> ModelStore::GetFile(const std::string& reference) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<ModelFile> {
    CASCADE_ASSIGN_OR_RETURN(const v1::Model model, Find(sql, reference));
    std::vector<Row> rows = sql.Run("SELECT xml FROM models WHERE name = ? AND version = ?",
                                    {model.name(), model.version()});
    return ModelFile{model, std::move(rows[0][0].bytes)};
  });
}

absl::StatusOr<v1::GetModelResponse> ModelStore::WithMeasurement(const v1::Model& model) {
  using Response = v1::GetModelResponse;
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<Response> {
    Response response;
    *response.mutable_model() = model;
    if (const auto row =
            sql.First("SELECT message FROM measurements WHERE model = ? AND sha256 = ?",
                      {wire::VersionName(model), model.sha256()})) {
      CASCADE_ASSIGN_OR_RETURN(*response.mutable_measurement(),
                               ParseStored<v1::Measurement>((*row)[0].bytes));
    }
    return response;
  });
}

absl::StatusOr<std::vector<v1::Model>> ModelStore::List(const std::string& name, int version,
                                                        int count) {
  using Models = std::vector<v1::Model>;
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<Models> {
    Models models;
    for (const Row& row : sql.Run("SELECT message FROM models WHERE (name, version) > (?, ?) "
                                  "ORDER BY name, version LIMIT ?",
                                  {name, version, count})) {
      CASCADE_ASSIGN_OR_RETURN(models.emplace_back(), ParseStored<v1::Model>(row[0].bytes));
    }
    std::vector<Values> keys;
    for (const v1::Model& model : models) keys.push_back({model.name(), model.version()});
    const auto aliases = sql.RunEach(kAliasesOfVersion, keys);
    for (size_t i = 0; i < models.size(); ++i) {
      for (const Row& alias : aliases[i]) models[i].add_aliases(alias[0].bytes);
    }
    return models;
  });
}

absl::StatusOr<std::optional<ModelIndex>> ModelStore::IndexUnlessAt(int64_t changes) {
  using Answer = absl::StatusOr<std::optional<ModelIndex>>;
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> Answer {
    ModelIndex index;
    const auto counter = sql.First("SELECT value FROM counters WHERE name = 'model changes'");
    index.changes = counter ? (*counter)[0].number : 0;
    if (index.changes == changes) return std::nullopt;
    // In this order, the last version of a name is the one that the bare name means.
    for (const Row& row : sql.Run("SELECT message FROM models ORDER BY partial DESC, version")) {
      CASCADE_ASSIGN_OR_RETURN(v1::Model model, ParseStored<v1::Model>(row[0].bytes));
      const std::string version = wire::VersionName(model);
      index.heads[model.name()] = version;
      index.versions[version] = std::move(model);
    }
    for (const Row& row :
         sql.Run("SELECT name || '@' || alias, name || '@' || version FROM aliases")) {
      index.heads[row[0].bytes] = row[1].bytes;
    }
    return index;
  });
}

absl::Status ModelStore::Delete(const std::string& reference) {
  const ModelReference parts(reference);
  if (parts.alias) {
    return absl::InvalidArgumentError(absl::StrCat(
        Quoted(reference), " is an alias: give a version's number, or delete the alias"));
  }
  CASCADE_RETURN_IF_ERROR(database_.Transact(Access::kWrite, [&](Transaction& sql) -> absl::Status {
    CountChange(sql);
    CASCADE_ASSIGN_OR_RETURN(const v1::Model model, Find(sql, reference));
    if (!parts.version) {
      sql.Run("DELETE FROM models WHERE name = ?", {parts.name});
    } else if (model.aliases().empty()) {
      sql.Run("DELETE FROM models WHERE name = ? AND version = ?", {parts.name, *parts.version});
    } else {
      return absl::FailedPreconditionError(absl::StrCat(
          "the alias ", model.aliases(0), " points to ", reference, ": move or delete it first"));
    }
    sql.Run(
        "DELETE FROM measurements WHERE model LIKE '%@%' "
        "AND model NOT IN (SELECT name || '@' || version FROM models)");
    return absl::OkStatus();
  }));
  CASCADE_RETURN_IF_ERROR(database_.DropFreePages());
  return database_.FoldLog();
}

absl::StatusOr<v1::Model> ModelStore::SetAlias(const std::string& reference,
                                               const std::string& alias) {
  CASCADE_RETURN_IF_ERROR(wire::CheckAliasName(alias));
  return database_.Transact(Access::kWrite, [&](Transaction& sql) -> absl::StatusOr<v1::Model> {
    CountChange(sql);
    CASCADE_ASSIGN_OR_RETURN(const v1::Model model, Find(sql, reference));
    sql.Run(
        "INSERT INTO aliases VALUES (?, ?, ?) "
        "ON CONFLICT (name, alias) DO UPDATE SET version = excluded.version",
        {model.name(), alias, model.version()});
    return Find(sql, wire::VersionName(model));
  });
}

absl::Status ModelStore::DeleteAlias(const std::string& reference) {
  const ModelReference parts(reference);
  if (!parts.alias) return absl::InvalidArgumentError("name an alias, such as cars@prod");
  return database_.Transact(Access::kWrite, [&](Transaction& sql) {
    CountChange(sql);
    const bool found = sql.First("DELETE FROM aliases WHERE name = ? AND alias = ? RETURNING 1",
                                 {parts.name, *parts.alias})
                           .has_value();
    return found ? absl::OkStatus() : NoModel(reference);
  });
}

}  // namespace cascade::server
