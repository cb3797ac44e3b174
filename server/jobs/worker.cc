#include "server/jobs/worker.h"

#include <cstdlib>
#include <new>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/model/xml.h"
#include "cascade/train/train.h"
#include "cascade/wire/dataset.h"
#include "cascade/wire/training.h"
#include "server/jobs/evaluation_job.h"
#include "server/store/dataset_store.h"
#include "server/store/job_store.h"

namespace cascade::server {
namespace {

// Not an argument, which every user of the machine could read.
constexpr char kDatabaseVariable[] = "CASCADED_WORKER_DATABASE";

std::unique_ptr<Database> OpenToRead(const std::filesystem::path& data_folder) {
  const char* url = std::getenv(kDatabaseVariable);
  if (url == nullptr || *url == '\0') return OpenSqliteToRead(data_folder);
  return OpenPostgresToRead({.url = url, .connections = 4});
}

TrainHooks HooksToServer() {
  TrainHooks hooks;
  hooks.on_progress = [](const TrainProgress& progress) {
    SendToServer(WorkerEvent::kProgress, wire::ToProto(progress).SerializeAsString());
  };
  hooks.on_report = [](const TrainReport& report, std::string_view checkpoint) {
    SendToServer(WorkerEvent::kCheckpoint, checkpoint);
    SendToServer(WorkerEvent::kReport, wire::ToProto(report).SerializeAsString());
    return absl::OkStatus();
  };
  return hooks;
}

absl::Status TrainJob(const std::filesystem::path& data_folder, const std::string& name) {
  const std::unique_ptr<Database> database = OpenToRead(data_folder);
  JobStore jobs(*database);
  DatasetStore datasets(*database);
  CASCADE_ASSIGN_OR_RETURN(const v1::Job job, jobs.Get(name));
  CASCADE_ASSIGN_OR_RETURN(const std::string checkpoint, jobs.GetCheckpoint(name));
  if (job.has_evaluation()) return RunEvaluation(job, checkpoint, datasets);
  CASCADE_ASSIGN_OR_RETURN(const TrainOptions options, wire::FromProto(job.options()));
  CASCADE_ASSIGN_OR_RETURN(const v1::Manifest manifest, datasets.GetManifest(job.dataset()));
  CASCADE_ASSIGN_OR_RETURN(const Dataset dataset, wire::FromProto(manifest));

  const ItemReader read = [&](size_t index) { return datasets.ReadItem(manifest.items(index)); };
  CASCADE_ASSIGN_OR_RETURN(const TrainResult result,
                           Train(dataset, read, options, HooksToServer(), checkpoint));
  // Only a StopCheck can leave it without a model, and the server stops a worker by killing it.
  SendToServer(WorkerEvent::kModel, WriteModelXml(result.model.value()));
  SendToServer(WorkerEvent::kResult, wire::ToProto(result.report).SerializeAsString());
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> StartWorker(const WorkerSettings& settings,
                                                           const std::string& job) {
  return WorkerProcess::Start(
      settings.program,
      {"cascaded", kWorkerFlag, settings.data_folder, job, std::to_string(settings.threads)},
      absl::StrCat(kDatabaseVariable, "=", settings.database_url));
}

int WorkerMain(std::span<char*> arguments) {
  int threads = 0;
  if (arguments.size() != 5 || !absl::SimpleAtoi(arguments[4], &threads)) return 2;
  BecomeWorker();
  absl::Status status;
  try {
    ThreadPool(threads).Run([&] { status = TrainJob(arguments[2], arguments[3]); });
  } catch (const std::bad_alloc&) {
    status = absl::ResourceExhaustedError(
        "memory ran out: lower the job's memory budget, or give the server more");
  }
  if (!status.ok()) SendToServer(WorkerEvent::kError, std::string(status.message()));
  return status.ok() ? 0 : 1;
}

}  // namespace cascade::server
