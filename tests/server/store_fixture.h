#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "cascade/model/xml.h"
#include "cascade/wire/digest.h"
#include "server/store/dataset_store.h"
#include "tests/support/status.h"
#include "tests/support/temp_dir.h"

namespace cascade::test {

// A valid cascade of one stump. Different labels give different files.
inline std::string TinyCascade(const std::string& label) {
  ModelSpec spec{.window = {12, 12}, .features = std::vector<LbpFeature>{{{0, 0, 4, 4}}}};
  spec.stages.push_back({.trees = {{.nodes = {Node{}}, .leaves = {1, -1}}}, .threshold = 0});
  spec.label = label;
  return WriteModelXml(Must(Model::Create(spec)));
}

// An empty database: in PostgreSQL if CASCADE_TEST_POSTGRES has the URL of one, or else SQLite.
class StoreTest : public testing::Test {
 protected:
  // Puts a chunk, and gives its digest.
  static std::string Put(server::DatasetStore& store, const std::string& chunk) {
    v1::PutChunksRequest request;
    request.add_chunks(chunk);
    Must(store.Put(request));
    return wire::Digest(chunk);
  }

  // A dataset with a crop for each digest.
  static absl::StatusOr<v1::Dataset> Create(server::DatasetStore& store,
                                            const std::vector<std::string>& digests) {
    v1::Manifest manifest;
    for (const std::string& digest : digests) {
      v1::Item& item = *manifest.add_items();
      item.set_name("crop.png");
      item.set_kind(v1::ITEM_KIND_CROP);
      item.add_chunks(digest);
    }
    v1::CreateDatasetRequest request;
    request.add_manifest_chunks(Put(store, manifest.SerializeAsString()));
    return store.Create(request);
  }

  // Another connection to the same database.
  absl::StatusOr<std::unique_ptr<server::Database>> Open() const {
    return url_.empty() ? server::OpenSqlite(folder_.path()) : server::OpenPostgres({url_});
  }

  // The URL of a new schema.
  static std::string NewPostgres() {
    const char* url = std::getenv("CASCADE_TEST_POSTGRES");
    if (url == nullptr) return "";
    const std::string schema = "test" + wire::RandomHex(8);
    const std::string create = "CREATE SCHEMA " + schema;
    Must(Must(server::OpenPostgres({url}))
             ->Transact(server::Access::kWrite, [&](server::Transaction& sql) {
               sql.Run(create.c_str());
               return absl::OkStatus();
             }));
    return url + ("?options=-csearch_path%3D" + schema);
  }

  TempDir folder_;
  const std::string url_ = NewPostgres();
  std::unique_ptr<server::Database> database_ = Must(Open());
};

}  // namespace cascade::test
