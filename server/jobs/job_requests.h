#pragma once

#include <functional>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/base/stop_check.h"
#include "server/models/catalog.h"
#include "server/store/dataset_store.h"
#include "server/store/job_store.h"

// The requests of job.proto that take more than the store.
namespace cascade::server {

// Checks the name, the options and the data before the job is queued.
absl::StatusOr<v1::Job> CreateJob(const v1::CreateJobRequest& request, Catalog& catalog,
                                  DatasetStore& datasets, JobStore& jobs);

// Calls `send` with the job, and again whenever it differs, until it has ended. Fails with
// UNAVAILABLE if `stop` says so first.
absl::Status WatchJob(const std::string& name, Catalog& catalog, JobStore& jobs,
                      const StopCheck& stop, const std::function<void(const v1::Job&)>& send);

}  // namespace cascade::server
