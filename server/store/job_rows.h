#pragma once

#include <cstdint>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/v1/job.pb.h"
#include "server/store/database.h"
#include "server/store/model_store.h"

// The steps of JobStore's transactions.
namespace cascade::server {

// 0, which no job has, for what is not a number.
int64_t JobId(const std::string& name);

absl::StatusOr<v1::Job> FindJob(Transaction& sql, const std::string& name);
// The same, and nobody else changes the job before the transaction ends.
absl::StatusOr<v1::Job> LockJob(Transaction& sql, const std::string& name);

// Empty if there is none.
std::string FindCheckpoint(Transaction& sql, const std::string& name);

// Adds the next version of the job's model, and names it as the job's result.
void Publish(Transaction& sql, ModelFile model, v1::Job& job);

void SaveMeasurement(Transaction& sql, const std::string& version, const std::string& sha256,
                     const v1::Job& job, const v1::EvaluationFigures& figures);

// These two change `job`, and leave it to the caller to save it.
void EndJob(Transaction& sql, v1::JobState state, v1::Job& job);
// Keeps what the job has learnt as a partial version.
void EndJobEarly(Transaction& sql, v1::JobState state, v1::Job& job);

}  // namespace cascade::server
