#pragma once

#include <string>

#include <absl/status/status.h>

#include "cascade/client/client.h"

// How training looks to the user.
namespace cascade::cli {

// "running", "succeeded" and so on.
std::string StateName(const v1::Job& job);

// One line on what a job that has not ended is doing.
std::string DescribeProgress(const v1::Job& job);

// All about a job, on stdout.
void PrintJob(const v1::Job& job);

// Shows a job's stages and progress on stderr until it ends, then prints the model that it made,
// or with `json` the job. Fails unless the job succeeded.
absl::Status FollowJob(const client::Client& client, const std::string& job, bool json);

}  // namespace cascade::cli
