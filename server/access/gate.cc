#include "server/access/gate.h"

#include <algorithm>
#include <new>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/wire/digest.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

LogLevel LevelOf(const absl::Status& status) {
  if (status.ok()) return LogLevel::kInfo;
  return absl::IsInternal(status) || absl::IsDataLoss(status) ? LogLevel::kError
                                                              : LogLevel::kWarning;
}

absl::Status RunCatching(const std::function<absl::Status()>& handler) {
  try {
    return handler();
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("the server has too little memory for this request");
  } catch (const std::exception& error) {
    return absl::InternalError(error.what());
  }
}

}  // namespace

std::string RequestId(std::string_view from_client) {
  if (!from_client.empty() && from_client.size() <= 64 &&
      std::ranges::all_of(from_client, absl::ascii_isgraph)) {
    return std::string(from_client);
  }
  static const std::string process = wire::RandomHex(4);
  static std::atomic<uint64_t> count = 0;
  return absl::StrCat(process, "-", ++count);
}

absl::Status Gate::Serve(const Caller& caller, const char* method, Role role,
                         const std::function<absl::Status()>& handler) {
  const Stopwatch stopwatch;
  absl::Status status = tokens_.Check(caller.authorization, role);
  if (status.ok() && only_metrics_ && std::string_view(method) != "Metrics") {
    status = absl::FailedPreconditionError(
        "this server has --role train and only runs jobs: send requests to one that serves");
  }
  if (status.ok()) status = RunCounted(handler);
  const double seconds = stopwatch.seconds();
  const std::string code = absl::StatusCodeToString(status.code());
  metrics_.CountRequest(method, code, seconds);
  Log(LevelOf(status), "request",
      {{"id", caller.request_id},
       {"method", method},
       {"code", code},
       {"ms", absl::StrFormat("%.2f", 1000 * seconds)},
       {"peer", caller.peer},
       {"error", std::string(status.message().substr(0, 1000))}});
  return status;
}

absl::Status Gate::RunCounted(const std::function<absl::Status()>& handler) {
  std::unique_lock lock(mutex_);
  if (draining_) return absl::UnavailableError("the server is stopping");
  ++under_way_;
  lock.unlock();
  absl::Status status = RunCatching(handler);
  lock.lock();
  if (--under_way_ == 0) idle_.notify_all();
  return status;
}

void Gate::Drain(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  draining_ = true;
  idle_.wait_for(lock, timeout, [this] { return under_way_ == 0; });
}

}  // namespace cascade::server
