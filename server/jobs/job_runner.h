#pragma once

#include <filesystem>
#include <thread>

#include "server/store/job_store.h"

namespace cascade::server {

struct WorkerSettings {
  std::filesystem::path program;  // One that hands kWorkerFlag to WorkerMain.
  std::filesystem::path data_folder;
  int threads = 1;
};

// Takes jobs from the store one at a time, trains each in a process of its own, and records what
// that sends. Destroying it kills the process; the job then resumes from its checkpoint.
class JobRunner {
 public:
  JobRunner(JobStore& jobs, WorkerSettings settings);
  ~JobRunner();

 private:
  void Loop(const std::stop_token& stop);
  void RunJob(const Lease& lease, const std::stop_token& stop);
  absl::Status Supervise(const Lease& lease, const std::stop_token& stop);

  JobStore& jobs_;
  const WorkerSettings settings_;
  std::jthread thread_;
};

}  // namespace cascade::server
