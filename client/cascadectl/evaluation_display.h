#pragma once

#include <span>
#include <string>

#include "cascade/v1/job.pb.h"

// How evaluations look to the user. The jobs have succeeded.
namespace cascade::cli {

// A table on stdout with a column for each job, and their warnings on stderr.
void PrintEvaluations(std::span<const v1::Job> jobs);

// A line of `evaluate --json`.
std::string EvaluationJson(const v1::Job& job);

}  // namespace cascade::cli
