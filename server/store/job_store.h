#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "cascade/v1/job.pb.h"
#include "server/store/database.h"
#include "server/store/model_store.h"

namespace cascade::server {

inline bool HasEnded(const v1::Job& job) { return job.state() > v1::JOB_STATE_RUNNING; }

// The right to write to a running job. It is lost when the job is cancelled, or is taken by another
// worker because it ran out; from then on every write fails with ABORTED.
struct Lease {
  std::string job;
  int attempt = 0;
};

// Jobs, as job.proto describes them, and their leases and checkpoints. Thread-safe.
class JobStore {
 public:
  explicit JobStore(Database& database, std::chrono::milliseconds lease = std::chrono::seconds(15))
      : database_(database), lease_ms_(lease.count()) {}

  // The options have been checked. An evaluation comes with its model, which is kept as the job's
  // checkpoint, so that it outlasts a deletion and reaches any worker.
  absl::StatusOr<v1::Job> Create(const v1::CreateJobRequest& request,
                                 const ModelFile* evaluated = nullptr);
  absl::StatusOr<v1::Job> Get(const std::string& name);
  absl::StatusOr<v1::ListJobsResponse> List(const v1::ListJobsRequest& request);
  absl::StatusOr<v1::Job> Cancel(const std::string& name);
  absl::Status Delete(const std::string& name);
  absl::StatusOr<std::map<v1::JobState, int64_t>> CountByState();

  // Empty if the job has finished no stage.
  absl::StatusOr<std::string> GetCheckpoint(const std::string& name);

  // Takes the oldest job that is queued, or whose lease has run out.
  absl::StatusOr<std::optional<Lease>> Take();
  // Queues the job again, for any worker to go on with at once.
  absl::Status Release(const Lease& lease);
  // Queues every running job again. Only for a server that knows that it is the only worker.
  absl::Status ReleaseAll();

  // Each of these renews the lease.
  absl::Status Renew(const Lease& lease);
  absl::Status SaveProgress(const Lease& lease, const v1::TrainingProgress& progress);
  absl::Status SaveReport(const Lease& lease, const v1::TrainingReport& report,
                          std::string_view checkpoint);

  // Publishes the model and ends the job in one transaction, so that it happens exactly once.
  absl::Status Succeed(const Lease& lease, const v1::TrainingReport& report,
                       const ModelFile& model);
  absl::Status Succeed(const Lease& lease, const v1::EvaluationReport& report);
  absl::Status Fail(const Lease& lease, const std::string& error);

  // Counts the changes that this object has made to jobs.
  int64_t Revision();
  // Returns once Revision() is past `seen`, or after the timeout.
  void WaitForChange(int64_t seen, std::chrono::milliseconds timeout);
  // Counts as a change, so that those who wait look up.
  void Wake();

 private:
  using Change = std::function<absl::Status(Transaction&, v1::Job&)>;

  absl::StatusOr<v1::Job> Modify(Access access, const std::string& name, const Change& change);
  absl::Status ModifyLeased(Access access, const Lease& lease, const Change& change);
  void Save(Transaction& sql, const v1::Job& job) const;

  Database& database_;
  const int64_t lease_ms_;
  std::mutex mutex_;
  std::condition_variable changed_;
  int64_t revision_ = 0;
};

}  // namespace cascade::server
