#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

// The two ends of the pipe from a job's process to the server. The worker only reads the store:
// at its low priority it must never hold a lock that the server waits for.
namespace cascade::server {

struct WorkerEvent {
  enum Kind : char {
    kProgress,    // A TrainingProgress.
    kCheckpoint,  // Belongs to the next report.
    kReport,      // A TrainingReport.
    kModel,       // Its XML, which belongs to the result.
    kResult,      // The last TrainingReport.
    kEvaluation,  // An EvaluationReport, which ends the job.
    kError,       // A message.
  };

  Kind kind = kError;
  std::string payload;
};

// The server's end. Destroying it kills the process. For one thread, whose end kills it too.
class WorkerProcess {
 public:
  // `variable`, as NAME=VALUE, is added to its environment.
  static absl::StatusOr<std::unique_ptr<WorkerProcess>> Start(const std::filesystem::path& program,
                                                              std::vector<std::string> arguments,
                                                              std::string variable);
  WorkerProcess(pid_t pid, int pipe) : pid_(pid), pipe_(pipe) {}
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  // It stays this process's own, even after its end, until this object is destroyed.
  pid_t pid() const { return pid_; }

  // Nothing if the worker has been silent so long. Once it is gone, an error that says why.
  std::optional<WorkerEvent> Next(std::chrono::milliseconds timeout);

 private:
  std::optional<WorkerEvent> TakeBuffered();
  std::string CauseOfEnd() const;

  pid_t pid_;
  int pipe_;
  std::string buffer_;
};

// The worker's end. Before it starts any thread, this lowers its priority, makes it the first to be
// killed when memory runs out, and ties its life to the server's.
void BecomeWorker();

// Exits if the server is gone.
void SendToServer(WorkerEvent::Kind kind, std::string_view payload);

}  // namespace cascade::server
