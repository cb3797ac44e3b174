#include "server/store/job_store.h"

#include <limits>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/wire/names.h"
#include "cascade/wire/text.h"
#include "server/store/dataset_store.h"
#include "server/store/job_rows.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

void Requeue(v1::Job& job) {
  job.set_state(v1::JOB_STATE_QUEUED);
  job.clear_progress();
}

}  // namespace

absl::StatusOr<v1::Job> JobStore::Create(const v1::CreateJobRequest& request,
                                         const ModelFile* evaluated) {
  if (evaluated == nullptr) CASCADE_RETURN_IF_ERROR(wire::CheckModelName(request.model()));
  CASCADE_RETURN_IF_ERROR(CheckRequestId(request.request_id()));
  auto created =
      database_.Transact(Access::kWrite, [&](Transaction& sql) -> absl::StatusOr<v1::Job> {
        if (const auto earlier = sql.First("SELECT message FROM jobs WHERE request_id = ?",
                                           {request.request_id()})) {
          CASCADE_ASSIGN_OR_RETURN(v1::Job job, ParseStored<v1::Job>((*earlier)[0].bytes));
          const bool same =
              job.model() == request.model() && job.dataset() == request.dataset() &&
              job.options().SerializeAsString() == request.options().SerializeAsString() &&
              job.has_evaluation() == request.has_evaluation() &&
              job.evaluation().SerializeAsString() == request.evaluation().SerializeAsString();
          if (same) return job;
          return ReusedRequestId();
        }
        CASCADE_RETURN_IF_ERROR(LockDataset(sql, request.dataset()).status());
        const int64_t id = NextNumber(sql, "jobs");
        v1::Job job;
        job.set_name(absl::StrCat(id));
        job.set_model(request.model());
        job.set_dataset(request.dataset());
        if (evaluated == nullptr) {
          *job.mutable_options() = request.options();
        } else {
          *job.mutable_evaluation() = request.evaluation();
          job.mutable_evaluation_report()->set_model(wire::VersionName(evaluated->facts));
          job.mutable_evaluation_report()->set_sha256(evaluated->facts.sha256());
        }
        job.set_state(v1::JOB_STATE_QUEUED);
        *job.mutable_create_time() = Now(sql);
        sql.Run(
            "INSERT INTO jobs VALUES (?, NULLIF(?, ''), ?, ?, 0, ?)",
            {id, request.request_id(), job.dataset(), job.state(), Blob{job.SerializeAsString()}});
        if (evaluated != nullptr) {
          sql.Run("INSERT INTO checkpoints VALUES (?, ?)", {id, Blob{evaluated->xml}});
        }
        return job;
      });
  Wake();
  return created;
}

absl::StatusOr<v1::Job> JobStore::Get(const std::string& name) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) { return FindJob(sql, name); });
}

absl::StatusOr<v1::ListJobsResponse> JobStore::List(const v1::ListJobsRequest& request) {
  // Reports can be long, and most clients refuse a reply above 4 MiB.
  constexpr size_t kMaxPageBytes = 2 << 20;
  CASCADE_ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const int64_t before = request.page_token().empty() ? std::numeric_limits<int64_t>::max()
                                                      : JobId(request.page_token());
  if (before <= 0) return BadPageToken();
  using Page = v1::ListJobsResponse;
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<Page> {
    Page page;
    size_t bytes = 0;
    for (const Row& row : sql.Run("SELECT message FROM jobs WHERE id < ? ORDER BY id DESC LIMIT ?",
                                  {before, size + 1})) {
      if (page.jobs_size() == size || bytes > kMaxPageBytes) {
        page.set_next_page_token(page.jobs().rbegin()->name());
        break;
      }
      CASCADE_ASSIGN_OR_RETURN(*page.add_jobs(), ParseStored<v1::Job>(row[0].bytes));
      bytes += row[0].bytes.size();
    }
    return page;
  });
}

absl::StatusOr<v1::Job> JobStore::Cancel(const std::string& name) {
  return Modify(Access::kWrite, name, [](Transaction& sql, v1::Job& job) {
    if (!HasEnded(job)) {
      job.mutable_report()->set_stop_reason(v1::STOP_REASON_STOPPED);
      job.mutable_report()->set_stop_message("The job was cancelled.");
      EndJobEarly(sql, v1::JOB_STATE_CANCELLED, job);
    }
    return absl::OkStatus();
  });
}

absl::Status JobStore::Delete(const std::string& name) {
  return database_.Transact(Access::kWrite, [&](Transaction& sql) -> absl::Status {
    CASCADE_ASSIGN_OR_RETURN(const v1::Job job, LockJob(sql, name));
    if (!HasEnded(job)) {
      return absl::FailedPreconditionError(
          absl::StrCat("job ", job.name(), " has not ended: cancel it first"));
    }
    sql.Run("DELETE FROM jobs WHERE id = ?", {JobId(name)});
    return absl::OkStatus();
  });
}

absl::StatusOr<std::map<v1::JobState, int64_t>> JobStore::CountByState() {
  using Counts = std::map<v1::JobState, int64_t>;
  return database_.Transact(Access::kRead, [](Transaction& sql) -> absl::StatusOr<Counts> {
    Counts counts;
    for (const Row& row : sql.Run("SELECT state, COUNT(*) FROM jobs GROUP BY state")) {
      counts[static_cast<v1::JobState>(row[0].number)] = row[1].number;
    }
    return counts;
  });
}

absl::StatusOr<std::string> JobStore::GetCheckpoint(const std::string& name) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<std::string> {
    return FindCheckpoint(sql, name);
  });
}

absl::StatusOr<std::optional<Lease>> JobStore::Take() {
  using Taken = absl::StatusOr<std::optional<Lease>>;
  Taken lease = database_.Transact(Access::kLazyWrite, [&](Transaction& sql) -> Taken {
    const auto row = sql.First(
        "SELECT message FROM jobs WHERE state IN (?, ?) AND leased_until <= now_ms() "
        "ORDER BY id + 0 LIMIT 1 FOR UPDATE SKIP LOCKED",  // + 0: by state, not along every id.
        {v1::JOB_STATE_QUEUED, v1::JOB_STATE_RUNNING});
    if (!row) return std::nullopt;
    CASCADE_ASSIGN_OR_RETURN(v1::Job job, ParseStored<v1::Job>((*row)[0].bytes));
    job.set_state(v1::JOB_STATE_RUNNING);
    job.set_attempts(job.attempts() + 1);
    if (!job.has_start_time()) *job.mutable_start_time() = Now(sql);
    Save(sql, job);
    return Lease{job.name(), job.attempts()};
  });
  if (lease.ok() && lease->has_value()) Wake();
  return lease;
}

absl::Status JobStore::ReleaseAll() {
  return database_.Transact(Access::kLazyWrite, [&](Transaction& sql) -> absl::Status {
    for (const Row& row :
         sql.Run("SELECT message FROM jobs WHERE state = ?", {v1::JOB_STATE_RUNNING})) {
      CASCADE_ASSIGN_OR_RETURN(v1::Job job, ParseStored<v1::Job>(row[0].bytes));
      Requeue(job);
      Save(sql, job);
    }
    return absl::OkStatus();
  });
}

absl::Status JobStore::Renew(const Lease& lease) {
  return ModifyLeased(Access::kLazyWrite, lease,
                      [](Transaction&, v1::Job&) { return absl::OkStatus(); });
}

absl::Status JobStore::Release(const Lease& lease) {
  return ModifyLeased(Access::kLazyWrite, lease, [](Transaction&, v1::Job& job) {
    Requeue(job);
    return absl::OkStatus();
  });
}

absl::Status JobStore::SaveProgress(const Lease& lease, const v1::TrainingProgress& progress) {
  return ModifyLeased(Access::kLazyWrite, lease, [&](Transaction&, v1::Job& job) {
    *job.mutable_progress() = progress;
    return absl::OkStatus();
  });
}

absl::Status JobStore::SaveReport(const Lease& lease, const v1::TrainingReport& report,
                                  std::string_view checkpoint) {
  // A checkpoint that a power cut takes only means that its stage is trained again.
  return ModifyLeased(Access::kLazyWrite, lease, [&](Transaction& sql, v1::Job& job) {
    *job.mutable_report() = report;
    if (!checkpoint.empty()) {
      sql.Run(
          "INSERT INTO checkpoints VALUES (?, ?) "
          "ON CONFLICT (job) DO UPDATE SET bytes = excluded.bytes",
          {JobId(job.name()), Blob{checkpoint}});
    }
    return absl::OkStatus();
  });
}

absl::Status JobStore::Succeed(const Lease& lease, const v1::TrainingReport& report,
                               const ModelFile& model) {
  return ModifyLeased(Access::kWrite, lease, [&](Transaction& sql, v1::Job& job) {
    *job.mutable_report() = report;
    Publish(sql, model, job);
    if (report.has_held_back()) {
      SaveMeasurement(sql, job.result(), model.facts.sha256(), job, report.held_back());
    }
    EndJob(sql, v1::JOB_STATE_SUCCEEDED, job);
    return absl::OkStatus();
  });
}

absl::Status JobStore::Succeed(const Lease& lease, const v1::EvaluationReport& report) {
  return ModifyLeased(Access::kWrite, lease, [&](Transaction& sql, v1::Job& job) {
    v1::EvaluationReport& saved = *job.mutable_evaluation_report();
    saved.MergeFrom(report);
    SaveMeasurement(sql, saved.model(), saved.sha256(), job, saved.figures());
    EndJob(sql, v1::JOB_STATE_SUCCEEDED, job);
    return absl::OkStatus();
  });
}

absl::Status JobStore::Fail(const Lease& lease, const std::string& error) {
  return ModifyLeased(Access::kWrite, lease, [&](Transaction& sql, v1::Job& job) {
    job.set_error(wire::ValidUtf8(error));
    EndJobEarly(sql, v1::JOB_STATE_FAILED, job);
    return absl::OkStatus();
  });
}

int64_t JobStore::Revision() {
  const std::lock_guard lock(mutex_);
  return revision_;
}

void JobStore::WaitForChange(int64_t seen, std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, timeout, [&] { return revision_ > seen; });
}

void JobStore::Wake() {
  const std::lock_guard lock(mutex_);
  ++revision_;
  changed_.notify_all();
}

absl::StatusOr<v1::Job> JobStore::Modify(Access access, const std::string& name,
                                         const Change& change) {
  auto changed = database_.Transact(access, [&](Transaction& sql) -> absl::StatusOr<v1::Job> {
    CASCADE_ASSIGN_OR_RETURN(v1::Job job, LockJob(sql, name));
    CASCADE_RETURN_IF_ERROR(change(sql, job));
    Save(sql, job);
    return job;
  });
  if (changed.ok()) Wake();
  return changed;
}

absl::Status JobStore::ModifyLeased(Access access, const Lease& lease, const Change& change) {
  const absl::Status status =
      Modify(access, lease.job, [&](Transaction& sql, v1::Job& job) {
        const bool held = job.state() == v1::JOB_STATE_RUNNING && job.attempts() == lease.attempt;
        return held ? change(sql, job) : absl::AbortedError("the lease is lost");
      }).status();
  return absl::IsNotFound(status) ? absl::AbortedError("the job was deleted") : status;
}

void JobStore::Save(Transaction& sql, const v1::Job& job) const {
  const int64_t lease_ms = job.state() == v1::JOB_STATE_RUNNING ? lease_ms_ : 0;
  sql.Run("UPDATE jobs SET state = ?, leased_until = now_ms() + ?, message = ? WHERE id = ?",
          {job.state(), lease_ms, Blob{job.SerializeAsString()}, JobId(job.name())});
}

}  // namespace cascade::server
