// What must hold when writers meet, as those of several servers do.

#include <future>
#include <set>

#include "server/store/job_store.h"
#include "tests/server/store_fixture.h"

namespace cascade::server {
namespace {

using test::Must;

constexpr int kWriters = 4;
constexpr int kRounds = 15;

// Calls work(0) to work(kWriters - 1) at the same time.
template <class Work>
auto Together(const Work& work) {
  std::vector<std::future<decltype(work(0))>> futures(kWriters);
  for (int i = 0; i < kWriters; ++i) futures[i] = std::async(std::launch::async, work, i);
  std::vector<decltype(work(0))> results(kWriters);
  for (int i = 0; i < kWriters; ++i) results[i] = futures[i].get();
  return results;
}

class ConcurrentStoreTest : public test::StoreTest {
 protected:
  v1::CreateJobRequest Request(const std::string& request_id = "") {
    v1::CreateJobRequest request;
    request.set_model("cars");
    request.set_dataset(Must(Create(datasets_, {Put(datasets_, "crop")})).name());
    request.set_request_id(request_id);
    return request;
  }

  static ModelFile Cars() {
    ModelFile file = Must(ReadModelFile(test::TinyCascade("car")));
    file.facts.set_name("cars");
    return file;
  }

  DatasetStore datasets_{*database_};
  ModelStore models_{*database_};
  JobStore jobs_{*database_};
};

TEST_F(ConcurrentStoreTest, OneRequestIdMakesOneJobAndOneVersion) {
  for (int round = 1; round <= kRounds; ++round) {
    const v1::CreateJobRequest request = Request(std::to_string(round));
    EXPECT_THAT(Together([&](int) { return Must(jobs_.Create(request)).name(); }),
                testing::Each(request.request_id()));
    EXPECT_THAT(
        Together([&](int) { return Must(models_.Add(Cars(), request.request_id())).version(); }),
        testing::Each(round));
  }
}

TEST_F(ConcurrentStoreTest, EachJobGoesToOneWorkerAndIsPublishedOnce) {
  for (int round = 0; round < kRounds; ++round) {
    for (int i = 0; i < kWriters; ++i) Must(jobs_.Create(Request()));
    const auto leases = Together([&](int) { return Must(jobs_.Take()).value(); });
    std::set<std::string> names;
    for (const Lease& lease : leases) names.insert(lease.job);
    EXPECT_EQ(names.size(), kWriters);
    const auto ends = Together([&](int) { return jobs_.Succeed(leases[0], {}, Cars()); });
    EXPECT_EQ(std::ranges::count(ends, absl::OkStatus()), 1);
  }
}

TEST_F(ConcurrentStoreTest, ADatasetIsEitherDeletedOrGivenToAJob) {
  for (int round = 0; round < kRounds; ++round) {
    const v1::CreateJobRequest request = Request();
    const auto outcomes = Together([&](int i) {
      return i == 0 ? datasets_.Delete(request.dataset()) : jobs_.Create(request).status();
    });
    for (int i = 1; i < kWriters; ++i) EXPECT_NE(outcomes[0].ok(), outcomes[i].ok());
    while (const auto lease = Must(jobs_.Take())) Must(jobs_.Cancel(lease->job));
  }
}

TEST_F(ConcurrentStoreTest, AVersionIsEitherDeletedOrGivenAnAlias) {
  for (int round = 0; round < kRounds; ++round) {
    const std::string version = "cars@" + std::to_string(Must(models_.Add(Cars(), "")).version());
    const auto outcomes = Together([&](int i) {
      return i == 0 ? models_.Delete(version) : models_.SetAlias(version, "prod").status();
    });
    for (int i = 1; i < kWriters; ++i) EXPECT_NE(outcomes[0].ok(), outcomes[i].ok());
  }
}

TEST_F(ConcurrentStoreTest, UploadsOfTheSameFilesSurviveEachOtherAndTheCollector) {
  for (int round = 0; round < kRounds; ++round) {
    const auto names = Together([&](int i) -> std::string {
      if (i == 0) return Must(datasets_.CollectGarbage()), "";
      v1::PutChunksRequest request;
      std::vector<std::string> digests;
      for (int k = 0; k < 50; ++k) {
        request.add_chunks(std::to_string(50 * round + (k + 13 * i) % 50));
        digests.push_back(wire::Digest(request.chunks(k)));
      }
      Must(datasets_.Put(request));
      return Must(Create(datasets_, digests)).name();
    });
    const v1::Manifest manifest = Must(datasets_.GetManifest(names[1]));
    for (const v1::Item& item : manifest.items()) Must(datasets_.ReadItem(item));
    for (int i = 1; i < kWriters; ++i) Must(datasets_.Delete(names[i]));
  }
  EXPECT_TRUE(Must(datasets_.List({})).datasets().empty());
}

}  // namespace
}  // namespace cascade::server
