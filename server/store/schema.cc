#include "server/store/schema.h"

#include <absl/strings/str_cat.h>

namespace cascade::server {
namespace {

// A column named `message` holds the API's own message for its row, serialised. The other columns
// are what queries need.
const std::vector<std::vector<const char*>>& Versions() {
  // Each entry leads from the version before to its own. Released entries never change.
  static const std::vector<std::vector<const char*>> versions = {{
      // The last number given out under each name, which outlives what it numbered.
      "CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL)",

      R"(CREATE TABLE models (
           name TEXT NOT NULL, version BIGINT NOT NULL, partial BIGINT NOT NULL,
           request_id TEXT UNIQUE, message BLOB NOT NULL, xml BLOB NOT NULL,
           PRIMARY KEY (name, version)))",
      "CREATE INDEX models_newest ON models (name, partial, version DESC)",
      R"(CREATE TABLE aliases (
           name TEXT NOT NULL, alias TEXT NOT NULL, version BIGINT NOT NULL,
           PRIMARY KEY (name, alias),
           FOREIGN KEY (name, version) REFERENCES models ON DELETE CASCADE))",

      // An upload holds a chunk until a dataset uses it. The bytes stand apart, so that changing
      // the hold does not rewrite them.
      R"(CREATE TABLE chunks (
           id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE,
           size BIGINT NOT NULL, held_until BIGINT NOT NULL))",
      R"(CREATE TABLE chunk_bytes (
           chunk INTEGER PRIMARY KEY REFERENCES chunks ON DELETE CASCADE, bytes BLOB NOT NULL))",
      // `manifest` is the digests of the manifest's chunks, one after another.
      R"(CREATE TABLE datasets (
           name TEXT PRIMARY KEY, message BLOB NOT NULL, manifest BLOB NOT NULL))",
      R"(CREATE TABLE dataset_chunks (
           dataset TEXT NOT NULL REFERENCES datasets ON DELETE CASCADE,
           chunk BIGINT NOT NULL REFERENCES chunks, PRIMARY KEY (dataset, chunk)))",
      "CREATE INDEX dataset_chunks_by_chunk ON dataset_chunks (chunk)",

      // A job that has not ended is free to be taken once `leased_until` has passed.
      R"(CREATE TABLE jobs (
           id BIGINT PRIMARY KEY, request_id TEXT UNIQUE, dataset TEXT NOT NULL,
           state BIGINT NOT NULL, leased_until BIGINT NOT NULL, message BLOB NOT NULL))",
      "CREATE INDEX jobs_by_state ON jobs (state, id)",
      R"(CREATE TABLE checkpoints (
           job BIGINT PRIMARY KEY REFERENCES jobs ON DELETE CASCADE, bytes BLOB NOT NULL))",

      // `model` is "cars@3", or the name of a file in a model folder, which `sha256` ties down.
      R"(CREATE TABLE measurements (
           model TEXT PRIMARY KEY, sha256 TEXT NOT NULL, message BLOB NOT NULL))",
  }};
  return versions;
}

}  // namespace

absl::Status UpgradeSchema(Transaction& sql) {
  sql.Run("CREATE TABLE IF NOT EXISTS schema_versions (version BIGINT PRIMARY KEY)");
  const int64_t known = Versions().size();
  int64_t version = sql.Run("SELECT MAX(version) FROM schema_versions")[0][0].number;
  if (version > known) {
    return absl::FailedPreconditionError(absl::StrCat("the database has schema version ", version,
                                                      ", and this release knows ", known,
                                                      ": use a later release of cascaded"));
  }
  while (version < known) {
    for (const char* statement : Versions()[version]) sql.Run(statement);
    sql.Run("INSERT INTO schema_versions VALUES (?)", {++version});
  }
  return absl::OkStatus();
}

}  // namespace cascade::server
