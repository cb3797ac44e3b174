#include "server/server.h"

#include <malloc.h>

#include <condition_variable>
#include <thread>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "server/access/policy.h"
#include "server/backend.h"
#include "server/http/http_server.h"
#include "server/jobs/job_runner.h"
#include "server/rpc/rpc_server.h"
#include "server/store/data_folder.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

namespace fs = std::filesystem;

// Within the ten seconds that container engines give by default.
constexpr std::chrono::seconds kDrainTime(8);
// For handing a job back, which only a database that hangs makes slow.
constexpr std::chrono::seconds kReleaseTime(1);
// A large folder of models does not hold up the start.
constexpr std::chrono::milliseconds kFirstReading(150);
constexpr std::chrono::seconds kFolderPoll(1);
constexpr std::chrono::seconds kUploadPoll(30);
constexpr std::chrono::seconds kTidyingPeriod(5);
constexpr std::chrono::hours kCollectionPeriod(1);

absl::StatusOr<std::vector<ModelFolder>> ModelFoldersOf(const ServerOptions& options) {
  std::vector<ModelFolder> folders;
  for (const fs::path& path : options.model_folders) {
    std::error_code error;
    if (const fs::directory_iterator probe(path, error); error) {
      return absl::ErrnoToStatus(error.value(), absl::StrCat("--models ", path.native()));
    }
    folders.push_back({path});
  }
  for (const char* family : {"haarcascades", "lbpcascades"}) {
    folders.push_back({fs::path(CASCADE_OPENCV_DATA_DIR) / family, /*lazy=*/true});
  }
  return folders;
}

void LogFailedCollection(const absl::Status& status) {
  if (status.ok() || absl::IsUnavailable(status)) return;  // An outage is logged once, elsewhere.
  Log(LogLevel::kError, "collection_failed", {{"error", std::string(status.message())}});
}

// Calls `work` now and then on a thread of its own, until that is destroyed.
std::jthread Every(std::chrono::seconds period, std::function<void()> work) {
  return std::jthread([period, work = std::move(work)](const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any timer;
    while (!timer.wait_for(lock, stop, period, [&] { return stop.stop_requested(); })) work();
  });
}

class RunningServer final : public Server {
 public:
  absl::Status Open(const ServerOptions& options) {
    const bool shared = !options.database_url.empty();
    if (options.role == ServerRole::kTrain && !shared) {
      return absl::InvalidArgumentError(
          "--role train takes its jobs from a shared database: set --database");
    }
    CASCADE_RETURN_IF_ERROR(options.tls.Check());
    CASCADE_ASSIGN_OR_RETURN(auto folders, ModelFoldersOf(options));
    if (!shared) {
      CASCADE_ASSIGN_OR_RETURN(lock_, LockDataFolder(options.data_folder));
    }
    CASCADE_ASSIGN_OR_RETURN(Tokens tokens, TokensOf(options));
    CASCADE_ASSIGN_OR_RETURN(auto database, shared ? OpenPostgres({options.database_url})
                                                   : OpenSqlite(options.data_folder));
    backend_.emplace(std::move(database), std::move(folders), std::move(tokens), options);
    if (options.role != ServerRole::kTrain) {
      CASCADE_RETURN_IF_ERROR(backend_->catalog.Start());
      backend_->folders.Refresh(kFirstReading);
    }
    // The folder's lock shows that whoever held a lease is gone. On a full disk they run out.
    if (!shared) backend_->jobs.ReleaseAll().IgnoreError();

    CASCADE_RETURN_IF_ERROR(Listen(options));
    StartChores(options);
    drain_delay_ = options.drain_delay;
    Log(LogLevel::kInfo, "ready",
        {{"grpc", address()},
         {"http", http_ == nullptr ? "" : http_->endpoint().ToString()},
         {"data", shared ? "postgresql" : options.data_folder},
         {"threads", std::to_string(options.threads)}});
    return absl::OkStatus();
  }

  ~RunningServer() override {
    if (chores_.empty()) return;  // It never started.
    Log(LogLevel::kInfo, "stopping");
    backend_->healthy = false;
    if (rpc_ != nullptr) rpc_->ReportNotServing();
    if (runner_) runner_->Stop();
    std::this_thread::sleep_for(drain_delay_);
    backend_->gate.Drain(kDrainTime);
    if (runner_) runner_->AwaitEnd(kReleaseTime);
    backend_->database->Abandon();
  }

  std::string address() const override {
    return rpc_ == nullptr ? "" : rpc_->endpoint().ToString();
  }

 private:
  absl::Status Listen(const ServerOptions& options) {
    const bool serves = options.role != ServerRole::kTrain;
    if (serves || options.http) {
      auto http = HttpServer::Start(*backend_, options.http.value_or(Endpoint{"127.0.0.1", 8080}),
                                    options.tls, options.threads + options.max_queue);
      if (http.ok()) {
        http_ = *std::move(http);
      } else if (options.http) {
        return http.status();
      } else {
        // Many programs want 8080, and nobody asked for it.
        Log(LogLevel::kWarning, "no_http", {{"error", std::string(http.status().message())}});
      }
    }
    if (serves || options.listen) {
      const Endpoint endpoint = options.listen.value_or(Endpoint{"127.0.0.1", 50051});
      CASCADE_ASSIGN_OR_RETURN(rpc_, RpcServer::Start(*backend_, endpoint, options));
    }
    return absl::OkStatus();
  }

  void StartChores(const ServerOptions& options) {
    chores_.push_back(Every(kTidyingPeriod, [this] { Tidy(); }));
    if (options.role != ServerRole::kServe) {
      runner_.emplace(backend_->jobs, backend_->detector.right_of_way(),
                      WorkerSettings{options.worker_program, options.data_folder,
                                     options.database_url, options.threads});
    }
    if (options.role == ServerRole::kTrain) return;
    DatasetStore& datasets = backend_->datasets;
    chores_.push_back(Every(kFolderPoll, [this] { backend_->folders.Refresh(); }));
    chores_.push_back(
        Every(kUploadPoll, [&] { LogFailedCollection(datasets.CollectAbandoned()); }));
    chores_.push_back(
        Every(kCollectionPeriod, [&] { LogFailedCollection(datasets.CollectGarbage()); }));
  }

  void Tidy() {
    // On a full disk this fails, and whoever writes next is told.
    backend_->database->FoldLog().IgnoreError();
    // Or the memory of one burst of large photos would stay with the process for good.
    malloc_trim(0);
  }

  std::chrono::milliseconds drain_delay_{0};
  std::shared_ptr<FILE> lock_;
  std::optional<Backend> backend_;
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<RpcServer> rpc_;
  std::optional<JobRunner> runner_;
  std::vector<std::jthread> chores_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  auto server = std::make_unique<RunningServer>();
  CASCADE_RETURN_IF_ERROR(server->Open(options));
  return server;
}

}  // namespace cascade::server
