#include "server/store/job_store.h"

#include "tests/server/store_fixture.h"

namespace cascade::server {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

class JobStoreTest : public test::StoreTest {
 protected:
  v1::CreateJobRequest Request(const std::string& request_id = "") const {
    v1::CreateJobRequest request;
    request.set_model("cars");
    request.set_dataset(dataset_);
    request.set_request_id(request_id);
    return request;
  }

  static ModelFile Trained() { return Must(ReadModelFile(test::TinyCascade("car"))); }

  DatasetStore datasets_{*database_};
  ModelStore models_{*database_};
  JobStore jobs_{*database_};
  const std::string dataset_ = Must(Create(datasets_, {Put(datasets_, "crop")})).name();
};

TEST_F(JobStoreTest, OneRequestIdMakesOneJob) {
  EXPECT_EQ(Must(jobs_.Create(Request("once"))).name(), Must(jobs_.Create(Request("once"))).name());
  v1::CreateJobRequest different = Request("once");
  different.mutable_options()->set_seed(2);
  EXPECT_THAT(jobs_.Create(different), Fails(StatusCode::kAlreadyExists, "request_id"));
  EXPECT_NE(Must(jobs_.Create(Request())).name(), Must(jobs_.Create(Request())).name());
}

TEST_F(JobStoreTest, JobsAreTakenInOrderAndOnce) {
  Must(jobs_.Create(Request()));
  Must(jobs_.Create(Request()));
  EXPECT_EQ(Must(jobs_.Take()).value().job, "1");
  EXPECT_EQ(Must(jobs_.Take()).value().job, "2");
  EXPECT_FALSE(Must(jobs_.Take()));
}

TEST_F(JobStoreTest, AWorkerWhoseLeaseRanOutCannotOverwriteItsSuccessor) {
  Must(jobs_.Create(Request()));
  JobStore paused(*database_, std::chrono::milliseconds(0));
  const Lease old_lease = Must(paused.Take()).value();
  Must(paused.SaveReport(old_lease, {}, "stage 1"));

  const Lease lease = Must(jobs_.Take()).value();
  const auto lost = Fails(StatusCode::kAborted, "lease");
  EXPECT_THAT(paused.SaveReport(old_lease, {}, "stale"), lost);
  EXPECT_THAT(paused.Succeed(old_lease, {}, Trained()), lost);
  EXPECT_EQ(Must(jobs_.GetCheckpoint("1")), "stage 1");

  Must(jobs_.Succeed(lease, {}, Trained()));
  EXPECT_THAT(jobs_.Succeed(lease, {}, Trained()), lost);
  EXPECT_EQ(Must(jobs_.Get("1")).result(), "cars@1");
  EXPECT_EQ(Must(models_.List("", 0, 10)).size(), 1);
}

TEST_F(JobStoreTest, AReleasedJobIsTakenAtOnceWithItsCheckpoint) {
  Must(jobs_.Create(Request()));
  const Lease lease = Must(jobs_.Take()).value();
  Must(jobs_.SaveReport(lease, {}, "stage 1"));
  Must(jobs_.Release(lease));
  EXPECT_EQ(Must(jobs_.Take()).value().attempt, 2);
  EXPECT_THAT(jobs_.Release(lease), Fails(StatusCode::kAborted, "lease"));
  EXPECT_EQ(Must(jobs_.GetCheckpoint("1")), "stage 1");
}

TEST_F(JobStoreTest, CancellingTakesTheLeaseButLeavesAnEndedJobAlone) {
  Must(jobs_.Create(Request()));
  const Lease cancelled = Must(jobs_.Take()).value();
  EXPECT_EQ(Must(jobs_.Cancel("1")).state(), v1::JOB_STATE_CANCELLED);
  EXPECT_THAT(jobs_.Renew(cancelled), Fails(StatusCode::kAborted, "lease"));

  Must(jobs_.Create(Request()));
  Must(jobs_.Succeed(Must(jobs_.Take()).value(), {}, Trained()));
  EXPECT_EQ(Must(jobs_.Cancel("2")).state(), v1::JOB_STATE_SUCCEEDED);
}

TEST_F(JobStoreTest, AJobThatHasNotEndedKeepsItselfAndItsDataset) {
  Must(jobs_.Create(Request()));
  EXPECT_THAT(jobs_.Delete("1"), Fails(StatusCode::kFailedPrecondition, "cancel"));
  EXPECT_THAT(datasets_.Delete(dataset_), Fails(StatusCode::kFailedPrecondition, "job 1"));
  Must(jobs_.Cancel("1"));
  Must(jobs_.Delete("1"));
  EXPECT_EQ(Must(jobs_.Create(Request())).name(), "2");
}

TEST_F(JobStoreTest, ListsInPagesFromTheNewest) {
  for (int i = 0; i < 5; ++i) Must(jobs_.Create(Request()));
  std::string order;
  v1::ListJobsRequest request;
  request.set_page_size(2);
  do {
    const v1::ListJobsResponse page = Must(jobs_.List(request));
    for (const v1::Job& job : page.jobs()) order += job.name();
    order += "|";
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(order, "54|32|1|");
}

}  // namespace
}  // namespace cascade::server
