#pragma once

#include <chrono>
#include <functional>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/client/client.h"
#include "cascade/train/options.h"

// Training on the server is UploadDataset, StartJob, AwaitJob and then ExportModelXml of the job's
// result. cascade/wire/training.h turns a job's report into the core's types.
namespace cascade::client {

// Queues a job that trains the next version of `model` on an uploaded dataset.
absl::StatusOr<v1::Job> StartJob(const Client& client, const std::string& model,
                                 const std::string& dataset, const TrainOptions& options);

// The job that trained a model, with its dataset and options. Fails with FAILED_PRECONDITION if the
// model was not trained on this server, or if that job or its dataset has been deleted.
absl::StatusOr<v1::Job> JobOfModel(const Client& client, const std::string& model);

// Waits until a job has ended, however it ends, calling `on_change` with each state that it hears
// of, the last included. It waits out a restart of the server that takes less than `patience`.
absl::StatusOr<v1::Job> AwaitJob(const Client& client, const std::string& job,
                                 const std::function<void(const v1::Job&)>& on_change = {},
                                 std::chrono::seconds patience = std::chrono::seconds(30));

// OK if a job that has ended succeeded, and otherwise why it did not.
absl::Status JobOutcome(const v1::Job& job);

absl::StatusOr<std::string> ExportModelXml(const Client& client, const std::string& model);

}  // namespace cascade::client
