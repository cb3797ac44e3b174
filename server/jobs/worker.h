#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "server/jobs/worker_process.h"

namespace cascade::server {

// The first argument with which the server's program runs itself to train a job.
inline constexpr char kWorkerFlag[] = "--internal-worker";

struct WorkerSettings {
  std::filesystem::path program;  // One that hands kWorkerFlag to WorkerMain.
  std::filesystem::path data_folder;
  std::string database_url;  // Empty for the data folder's own database.
  int threads = 1;
};

// Starts a job's process.
absl::StatusOr<std::unique_ptr<WorkerProcess>> StartWorker(const WorkerSettings& settings,
                                                           const std::string& job);

// The main function of that process.
int WorkerMain(std::span<char*> arguments);

}  // namespace cascade::server
