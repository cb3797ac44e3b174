#include "server/jobs/worker_process.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include <absl/strings/str_cat.h>

#include "cascade/dataset/files.h"
#include "server/jobs/memory_limit.h"

namespace cascade::server {
namespace {

// An event is its kind, the payload's size as a uint64_t, and the payload.
constexpr size_t kHeaderBytes = 1 + sizeof(uint64_t);
constexpr int kWorkerPipe = 3;
constexpr int kWorkerNiceness = 10;  // A tenth of a busy core, so that jobs still end.

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerProcess>> WorkerProcess::Start(
    const std::filesystem::path& program, std::vector<std::string> arguments,
    std::string variable) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot start training");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kWorkerPipe);
  posix_spawn_file_actions_addclosefrom_np(&actions, kWorkerPipe + 1);
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::vector<char*> environment = {variable.data()};
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    environment.push_back(*inherited);
  }
  environment.push_back(nullptr);
  pid_t pid = 0;
  const int error =
      posix_spawn(&pid, program.c_str(), &actions, nullptr, argv.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (error == 0) return std::make_unique<WorkerProcess>(pid, ends[0]);
  close(ends[0]);
  return absl::ErrnoToStatus(error, "cannot start training");
}

WorkerProcess::~WorkerProcess() {
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
  close(pipe_);
}

std::optional<WorkerEvent> WorkerProcess::Next(std::chrono::milliseconds timeout) {
  while (true) {
    if (std::optional<WorkerEvent> event = TakeBuffered()) return event;
    pollfd readable{pipe_, POLLIN};
    if (poll(&readable, 1, timeout.count()) <= 0) return std::nullopt;
    char block[1 << 16];
    const ssize_t size = read(pipe_, block, sizeof block);
    if (size <= 0) return WorkerEvent{WorkerEvent::kError, CauseOfEnd()};
    buffer_.append(block, size);
  }
}

std::optional<WorkerEvent> WorkerProcess::TakeBuffered() {
  if (buffer_.size() < kHeaderBytes) return std::nullopt;
  uint64_t size = 0;
  std::memcpy(&size, &buffer_[1], sizeof size);
  if (buffer_.size() - kHeaderBytes < size) return std::nullopt;
  WorkerEvent event{static_cast<WorkerEvent::Kind>(buffer_[0]), buffer_.substr(kHeaderBytes, size)};
  buffer_.erase(0, kHeaderBytes + size);
  return event;
}

std::string WorkerProcess::CauseOfEnd() const {
  siginfo_t end{};
  waitid(P_PID, pid_, &end, WEXITED | WNOWAIT);
  if (end.si_code == CLD_EXITED) {
    return absl::StrCat("the training process ended with status ", end.si_status);
  }
  if (end.si_status == SIGKILL) {
    return "the training process was killed, most likely because memory ran out: lower its memory "
           "budget, or give the server more";
  }
  return absl::StrCat("the training process crashed: ", strsignal(end.si_status));
}

void BecomeWorker() {
  // A server that died before this is noticed at the first write to it.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "cascaded-train");
  // A process group that loses its shell while a member is paused is sent SIGHUP.
  setpgid(0, 0);
  // What is sent to all of a service's processes is for the server, which then queues the job
  // again.
  std::signal(SIGINT, SIG_IGN);
  std::signal(SIGTERM, SIG_IGN);
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + kWorkerNiceness);
  // Its threads then never interrupt a detection when they wake.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
  WriteFile("/proc/self/oom_score_adj", "1000").IgnoreError();
  if (const std::optional<uint64_t> bytes = MemoryForAJob("/sys/fs/cgroup")) {
    const rlimit most{*bytes, *bytes};
    setrlimit(RLIMIT_DATA, &most);
  }
}

void SendToServer(WorkerEvent::Kind kind, std::string_view payload) {
  static FILE* const pipe = fdopen(kWorkerPipe, "wb");
  const uint64_t size = payload.size();
  const bool sent = pipe != nullptr && std::fputc(kind, pipe) != EOF &&
                    std::fwrite(&size, sizeof size, 1, pipe) == 1 &&
                    (size == 0 || std::fwrite(payload.data(), size, 1, pipe) == 1) &&
                    std::fflush(pipe) == 0;
  if (!sent) _exit(1);
}

}  // namespace cascade::server
