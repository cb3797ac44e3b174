#pragma once

#include <future>
#include <thread>

#include "server/jobs/right_of_way.h"
#include "server/jobs/worker.h"
#include "server/store/job_store.h"

namespace cascade::server {

// Takes jobs from the store one at a time, trains each in a process of its own, and records what
// that sends. Stopping it kills the process and queues the job again, with its checkpoint.
class JobRunner {
 public:
  JobRunner(JobStore& jobs, RightOfWay& right_of_way, WorkerSettings settings);
  ~JobRunner();

  void Stop();
  // Whether it has stopped within so long. To be called once.
  bool AwaitEnd(std::chrono::milliseconds timeout);

 private:
  void Loop(const std::stop_token& stop);
  void RunJob(const Lease& lease, const std::stop_token& stop);
  absl::Status Supervise(const Lease& lease, const std::stop_token& stop);
  absl::Status Record(const Lease& lease, const WorkerEvent& event, std::string& attachment);

  JobStore& jobs_;
  RightOfWay& right_of_way_;
  const WorkerSettings settings_;
  std::promise<void> ended_;
  std::jthread thread_;
};

}  // namespace cascade::server
