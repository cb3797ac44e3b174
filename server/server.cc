#include "server/server.h"

#include <malloc.h>

#include <condition_variable>
#include <thread>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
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
constexpr std::chrono::seconds kFolderPoll(1);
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

absl::StatusOr<Tokens> TokensOf(const ServerOptions& options) {
  Tokens tokens;
  if (!options.tokens_file.empty()) CASCADE_RETURN_IF_ERROR(tokens.AddFile(options.tokens_file));
  if (options.admin_token) {
    if (const absl::Status added = tokens.Add(Role::kAdmin, *options.admin_token); !added.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("CASCADED_TOKEN: ", added.message()));
    }
  }
  if (options.allow_anonymous && !tokens.empty()) {
    return absl::InvalidArgumentError("--allow-anonymous contradicts --tokens and CASCADED_TOKEN");
  }
  if (options.listen.IsLoopback() && (!options.http || options.http->IsLoopback())) return tokens;

  if (options.allow_anonymous) {
    Log(LogLevel::kWarning, "open_to_all",
        {{"message", "whoever reaches the port may do anything"}});
    return tokens;
  }
  if (tokens.empty()) {
    const fs::path file = fs::absolute(options.data_folder / "token");
    CASCADE_ASSIGN_OR_RETURN(const std::string token, ReadOrMakeToken(file));
    if (const absl::Status added = tokens.Add(Role::kAdmin, token); !added.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(file.native(), ": ", added.message()));
    }
    Log(LogLevel::kWarning, "token_required",
        {{"message",
          absl::StrCat("clients need a token: export CASCADE_TOKEN=$(cat ", file.native(),
                       "), with `docker exec NAME` before cat for a container")}});
  }
  if (!options.tls.enabled()) {
    Log(LogLevel::kWarning, "no_tls",
        {{"message", "tokens and images cross the network unencrypted: see --tls-cert"}});
  }
  return tokens;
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
    CASCADE_RETURN_IF_ERROR(options.tls.Check());
    CASCADE_ASSIGN_OR_RETURN(auto folders, ModelFoldersOf(options));
    CASCADE_ASSIGN_OR_RETURN(lock_, LockDataFolder(options.data_folder));
    CASCADE_ASSIGN_OR_RETURN(Tokens tokens, TokensOf(options));
    CASCADE_ASSIGN_OR_RETURN(auto database, OpenSqlite(options.data_folder));
    backend_.emplace(std::move(database), std::move(folders), std::move(tokens), options.threads,
                     options.max_queue);
    backend_->folders.Refresh();
    // The folder's lock shows that whoever held a lease is gone. On a full disk they run out.
    backend_->jobs.ReleaseAll().IgnoreError();

    CASCADE_RETURN_IF_ERROR(Listen(options));
    runner_.emplace(backend_->jobs,
                    WorkerSettings{options.worker_program, options.data_folder, options.threads});
    folder_watch_ = Every(kFolderPoll, [this] { backend_->folders.Refresh(); });
    tidying_ = Every(kTidyingPeriod, [this] { Tidy(); });
    collector_ = Every(kCollectionPeriod, [this] { CollectGarbage(); });
    drain_delay_ = options.drain_delay;
    Log(LogLevel::kInfo, "ready",
        {{"grpc", address()},
         {"http", http_ == nullptr ? "" : http_->endpoint().ToString()},
         {"data", options.data_folder},
         {"threads", std::to_string(options.threads)}});
    return absl::OkStatus();
  }

  ~RunningServer() override {
    if (!runner_) return;  // It never started.
    Log(LogLevel::kInfo, "stopping");
    backend_->healthy = false;
    rpc_->ReportNotServing();
    runner_.reset();
    std::this_thread::sleep_for(drain_delay_);
    backend_->gate.Drain(kDrainTime);
  }

  std::string address() const override { return rpc_->endpoint().ToString(); }

 private:
  absl::Status Listen(const ServerOptions& options) {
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
    CASCADE_ASSIGN_OR_RETURN(rpc_, RpcServer::Start(*backend_, options.listen, options.tls,
                                                    options.threads + options.max_queue));
    return absl::OkStatus();
  }

  void Tidy() {
    // On a full disk this fails, and whoever writes next is told.
    backend_->database->FoldLog().IgnoreError();
    // Or the memory of one burst of large photos would stay with the process for good.
    malloc_trim(0);
  }

  void CollectGarbage() {
    if (const absl::Status status = backend_->datasets.CollectGarbage(); !status.ok()) {
      Log(LogLevel::kError, "collection_failed", {{"error", std::string(status.message())}});
    }
  }

  std::chrono::milliseconds drain_delay_{0};
  std::shared_ptr<FILE> lock_;
  std::optional<Backend> backend_;
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<RpcServer> rpc_;
  std::optional<JobRunner> runner_;
  std::jthread folder_watch_;
  std::jthread tidying_;
  std::jthread collector_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Server>> Server::Start(const ServerOptions& options) {
  auto server = std::make_unique<RunningServer>();
  CASCADE_RETURN_IF_ERROR(server->Open(options));
  return server;
}

}  // namespace cascade::server
