#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/wire/limits.h"
#include "cascade/wire/status.h"
#include "cascadectl/command_list.h"
#include "cascadectl/detect_flags.h"
#include "cascadectl/detect_output.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Values {
  DetectFlags flags;
  double seconds = 10;
  std::optional<double> rate;
};

struct Tally {
  std::vector<double> milliseconds;  // Of each request that was answered.
  int64_t refused = 0;
};

absl::StatusOr<std::vector<v1::DetectRequest>> ReadRequests(const DetectFlags& flags) {
  CASCADE_ASSIGN_OR_RETURN(const v1::DetectRequest request, flags.ToRequest());
  CASCADE_ASSIGN_OR_RETURN(const auto images, ExpandFolders(flags.images));
  std::vector<v1::DetectRequest> requests(images.size(), request);
  for (size_t i = 0; i < images.size(); ++i) {
    absl::StatusOr<std::string> bytes = ReadFile(images[i].path, wire::kMaxMessageBytes);
    if (!bytes.ok()) return AboutFile(images[i].path, bytes.status());
    requests[i].mutable_image()->set_encoded(*std::move(bytes));
  }
  return requests;
}

void PrintTally(Tally tally, double seconds, bool json) {
  std::vector<double>& times = tally.milliseconds;
  std::ranges::sort(times);
  const auto at = [&](double share) {
    return times.empty() ? 0 : times[share * (times.size() - 1)];
  };
  constexpr char kJson[] = R"({"requests":%d,"refused":%d,"requests_per_second":%.1f,)"
                           R"("p50_ms":%.2f,"p90_ms":%.2f,"p99_ms":%.2f,"max_ms":%.2f})";
  constexpr char kText[] =
      "%d requests answered and %d refused: %.1f a second\n"
      "p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, max %.2f ms";
  using Format = absl::FormatSpec<size_t, int64_t, double, double, double, double, double>;
  Print(absl::StrFormat(json ? Format(kJson) : Format(kText), times.size(), tally.refused,
                        times.size() / seconds, at(0.5), at(0.9), at(0.99), at(1)));
}

absl::Status Run(const Values& values, Session& session) {
  if (values.seconds <= 0 || values.rate.value_or(1) <= 0) {
    return UsageError("--seconds and --rate must be above 0");
  }
  CASCADE_ASSIGN_OR_RETURN(const auto requests, ReadRequests(values.flags));
  CASCADE_ASSIGN_OR_RETURN(client::ClientOptions options, session.ClientOptions());
  options.overload_patience = {};
  const client::Client client(options);
  // Connects, and has the server load the model, before the clock starts.
  if (const auto first = client.Detect(requests.front()); !wire::IsOverloaded(first.status())) {
    CASCADE_RETURN_IF_ERROR(first.status());
  }

  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return Seconds(Clock::now() - start).count(); };
  std::atomic<size_t> next = 0;
  const auto send = [&]() -> absl::StatusOr<Tally> {
    Tally tally;
    while (true) {
      const size_t index = next++;
      // Time counts from when a request was due, so a slow server cannot hide by delaying others.
      const double due = values.rate ? index / *values.rate : elapsed();
      if (std::max(due, elapsed()) >= values.seconds) return tally;
      std::this_thread::sleep_for(Seconds(due - elapsed()));
      const absl::Status status = client.Detect(requests[index % requests.size()]).status();
      if (wire::IsOverloaded(status)) {
        ++tally.refused;
      } else {
        CASCADE_RETURN_IF_ERROR(status);
        tally.milliseconds.push_back(1000 * (elapsed() - due));
      }
    }
  };
  std::vector<std::future<absl::StatusOr<Tally>>> senders(values.flags.parallel);
  for (auto& sender : senders) sender = std::async(std::launch::async, send);
  Tally total;
  for (auto& sender : senders) {
    CASCADE_ASSIGN_OR_RETURN(const Tally tally, sender.get());
    total.refused += tally.refused;
    std::ranges::copy(tally.milliseconds, std::back_inserter(total.milliseconds));
  }
  PrintTally(std::move(total), elapsed(), session.json());
  return absl::OkStatus();
}

}  // namespace

void AddBench(Commands& commands) {
  Command command{"bench", "Load the server with detections; print throughput and percentiles"};
  Values& values = command.Runs(Run);
  values.flags.AddTo(command);
  command.Flag("--seconds", "S", values.seconds, "For how long. Default: 10");
  command.Flag("--rate", "R", values.rate, "Requests a second. Default: as many as are answered");
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
