#pragma once

#include <absl/status/statusor.h>

#include "server/models/catalog.h"
#include "server/store/dataset_store.h"
#include "server/store/job_store.h"

// The jobs that measure a model instead of training one.
namespace cascade::server {

// Checks the options and the data, and queues the job with its own copy of the model.
absl::StatusOr<v1::Job> CreateEvaluation(const v1::CreateJobRequest& request, Catalog& catalog,
                                         DatasetStore& datasets, JobStore& jobs);

// In the job's process: measures the model and sends the report to the server.
absl::Status RunEvaluation(const v1::Job& job, const std::string& model_xml,
                           DatasetStore& datasets);

}  // namespace cascade::server
