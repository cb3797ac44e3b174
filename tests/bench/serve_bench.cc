// What gRPC on loopback adds to decoding and scanning a JPEG in process.
//
//   serve_bench PHOTO.jpg [CASCADE.xml]
//
// The two ways take turns, on one thread each, and the figures are medians. The server is the real
// program with its default logging, in a process of its own.

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_format.h>

#include "cascade/base/thread_pool.h"
#include "cascade/client/client.h"
#include "cascade/dataset/files.h"
#include "cascade/detect/detect.h"
#include "cascade/image/decode.h"
#include "cascade/model/xml.h"
#include "tests/support/status.h"
#include "tests/support/temp_dir.h"

namespace cascade {
namespace {

using test::Must;

constexpr int kRounds = 300;

pid_t StartServer(const std::string& data, const std::string& log) {
  const char* argv[] = {CASCADED_PATH, "--listen",   "127.0.0.1:0", "--http", "127.0.0.1:0",
                        "--data-dir",  data.c_str(), "--threads",   "1",      nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY, 0);
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, argv[0], &actions, nullptr, const_cast<char**>(argv), environ);
  posix_spawn_file_actions_destroy(&actions);
  Must(absl::ErrnoToStatus(error, CASCADED_PATH));
  return pid;
}

std::string AwaitAddress(const std::string& log) {
  for (int tries = 0; tries < 1000; ++tries) {
    const std::string text = Must(ReadFile(log));
    if (const size_t end = text.find(" http="); end != std::string::npos) {
      const size_t start = text.rfind('=', end) + 1;
      return text.substr(start, end - start);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  throw std::runtime_error("the server did not start: " + Must(ReadFile(log)));
}

template <class Work>
double Milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

double Median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void Run(const std::string& photo, const std::string& cascade) {
  const test::TempDir folder;
  const std::string log = folder.Write("log", "");
  const absl::Cleanup stop = [pid = StartServer(folder.path() / "data", log)] {
    kill(pid, SIGTERM);
    waitpid(pid, nullptr, 0);
  };
  const client::Client client({.server = AwaitAddress(log)});
  auto import = client::Named<v1::ImportModelRequest>("model");
  import.set_xml(Must(ReadFile(cascade)));
  Must(client.ImportModel(import));
  v1::DetectRequest request;
  request.add_models("model");
  request.mutable_image()->set_encoded(Must(ReadFile(photo)));

  const Scanner scanner(Must(ReadModelXml(import.xml())));
  ThreadPool pool(1);
  const auto in_process = [&] {
    pool.Run([&] { Must(Detect(scanner, Must(DecodeImage(request.image().encoded())))); });
  };
  std::vector<double> local(kRounds);
  std::vector<double> remote(kRounds);
  std::vector<double> added(kRounds);
  for (int round = 0; round < kRounds; ++round) {
    local[round] = Milliseconds(in_process);
    remote[round] = Milliseconds([&] { Must(client.Detect(request)); });
    added[round] = remote[round] - local[round];
  }
  absl::PrintF("in process %.3f ms, through gRPC %.3f ms, added %.3f ms\n", Median(local),
               Median(remote), Median(added));
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3) throw std::runtime_error("usage: serve_bench PHOTO.jpg [CASCADE.xml]");
  cascade::Run(argv[1],
               argc == 3 ? argv[2] : "/usr/share/opencv4/lbpcascades/lbpcascade_frontalface.xml");
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}
