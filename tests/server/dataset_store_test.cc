#include <filesystem>

#include "cascade/wire/limits.h"
#include "tests/server/store_fixture.h"

namespace cascade::server {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

class DatasetStoreTest : public test::StoreTest {
 protected:
  bool Has(const std::string& digest) {
    return Must(database_->Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<bool> {
      return sql.First("SELECT 1 FROM chunks WHERE digest = ?", {Blob{digest}}).has_value();
    }));
  }

  uintmax_t BytesOnDisk() const {
    uintmax_t total = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
      total += file.file_size();
    }
    return total;
  }

  DatasetStore store_{*database_};
};

TEST_F(DatasetStoreTest, GivesBackWhatWasPut) {
  const v1::Dataset dataset = Must(Create(store_, {Put(store_, "first"), Put(store_, "second")}));
  EXPECT_EQ(dataset.files(), 2);
  EXPECT_EQ(dataset.size_bytes(), 11);
  v1::Item item = Must(store_.GetManifest(dataset.name())).items(1);
  item.add_chunks(wire::Digest("first"));
  EXPECT_EQ(Must(store_.ReadItem(item)), "secondfirst");
}

TEST_F(DatasetStoreTest, TheSameManifestIsTheSameDataset) {
  const v1::Dataset first = Must(Create(store_, {Put(store_, "a")}));
  EXPECT_EQ(Must(Create(store_, {Put(store_, "a")})).DebugString(), first.DebugString());
  EXPECT_EQ(Must(store_.List({})).datasets_size(), 1);
}

TEST_F(DatasetStoreTest, AMissingChunkCreatesNothing) {
  EXPECT_THAT(Create(store_, {Put(store_, "a"), wire::Digest("b")}),
              Fails(StatusCode::kFailedPrecondition, "crop.png"));
  EXPECT_TRUE(Must(store_.List({})).datasets().empty());
}

TEST_F(DatasetStoreTest, RefusesBadChunksAndManifests) {
  v1::PutChunksRequest large;
  large.add_chunks(std::string(wire::kMaxChunkBytes + 1, 'x'));
  EXPECT_THAT(store_.Put(large), test::IsInvalid("1 MiB"));
  v1::FindMissingChunksRequest hex;
  hex.add_digests(std::string(64, 'a'));
  EXPECT_THAT(store_.FindMissing(hex), test::IsInvalid("32 raw bytes"));
  v1::CreateDatasetRequest garbage;
  garbage.add_manifest_chunks(Put(store_, "not a manifest"));
  EXPECT_THAT(store_.Create(garbage), test::IsInvalid("Manifest"));
}

TEST_F(DatasetStoreTest, DeletingKeepsWhatAnotherDatasetOrAnUploadNeeds) {
  const std::string own = Put(store_, "own");
  const std::string shared = Put(store_, "shared");
  const std::string asked_for = Put(store_, "asked for");
  const v1::Dataset doomed = Must(Create(store_, {own, shared, asked_for}));
  Must(Create(store_, {shared}));
  v1::FindMissingChunksRequest question;
  question.add_digests(asked_for);
  EXPECT_TRUE(Must(store_.FindMissing(question)).digests().empty());

  Must(store_.Delete(doomed.name()));
  EXPECT_FALSE(Has(own));
  EXPECT_TRUE(Has(shared));
  EXPECT_TRUE(Has(asked_for));
}

TEST_F(DatasetStoreTest, CollectsAnAbandonedUploadAfterItsGrace) {
  DatasetStore impatient(*database_, {.longest = {}});
  const std::string abandoned = Put(impatient, "abandoned");
  const std::string resting = Put(store_, "resting");
  Must(store_.CollectGarbage());
  EXPECT_FALSE(Has(abandoned));
  EXPECT_TRUE(Has(resting));
}

TEST_F(DatasetStoreTest, CollectsEveryUnfinishedUploadOnceAllAreQuiet) {
  const std::string used = Put(store_, "used");
  Must(Create(store_, {used}));
  const std::string abandoned = Put(store_, "abandoned");
  Must(store_.CollectAbandoned());
  EXPECT_TRUE(Has(abandoned));
  Must(DatasetStore(*database_, {.quiet = {}}).CollectAbandoned());
  EXPECT_FALSE(Has(abandoned));
  EXPECT_TRUE(Has(used));
}

TEST_F(DatasetStoreTest, DeletingFreesTheDisk) {
  if (database_->shared()) GTEST_SKIP() << "PostgreSQL keeps its own files";
  std::vector<std::string> digests(300);
  for (size_t i = 0; i < digests.size(); ++i) {
    digests[i] = Put(store_, std::to_string(i) + std::string(50'000, 'x'));
  }
  const v1::Dataset dataset = Must(Create(store_, digests));
  EXPECT_GT(BytesOnDisk(), 15'000'000);
  Must(store_.Delete(dataset.name()));
  EXPECT_LT(BytesOnDisk(), 5'000'000);
}

TEST_F(DatasetStoreTest, AFullDiskIsAClearErrorAndLosesNothing) {
  if (database_->shared()) GTEST_SKIP() << "PostgreSQL has no limit to set";
  const v1::Dataset dataset = Must(Create(store_, {Put(store_, "kept")}));
  Must(database_->Transact(Access::kWrite, [](Transaction& sql) {
    sql.Run("PRAGMA max_page_count = 64");
    return absl::OkStatus();
  }));
  v1::PutChunksRequest request;
  request.add_chunks("undone");
  request.add_chunks(std::string(wire::kMaxChunkBytes, 'x'));
  EXPECT_THAT(store_.Put(request), Fails(StatusCode::kResourceExhausted, "disk is full"));
  EXPECT_FALSE(Has(wire::Digest("undone")));
  EXPECT_TRUE(Has(Put(store_, "small")));
  EXPECT_EQ(Must(store_.ReadItem(Must(store_.GetManifest(dataset.name())).items(0))), "kept");
}

TEST_F(DatasetStoreTest, RefusesTheSchemaOfALaterRelease) {
  Must(database_->Transact(Access::kWrite, [](Transaction& sql) {
    sql.Run("INSERT INTO schema_versions VALUES (1000)");
    return absl::OkStatus();
  }));
  EXPECT_THAT(Open(), Fails(StatusCode::kFailedPrecondition, "later release"));
}

}  // namespace
}  // namespace cascade::server
