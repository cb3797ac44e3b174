#include "cascade/base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "cascade/base/cpu_quota.h"

// Null unless the program runs under ThreadSanitizer.
extern "C" [[gnu::weak]] void __tsan_acquire(void* address);
extern "C" [[gnu::weak]] void __tsan_release(void* address);

namespace cascade {
namespace {

// Calls run(task), where `run` hands the task to other threads and waits for them. ThreadSanitizer
// cannot see into the system's TBB, and would take each such handover for a race.
void HandOver(const auto& task, const auto& run) {
  if (__tsan_acquire == nullptr) return run(task);
  char start = 0;
  char end = 0;
  __tsan_release(&start);
  run([&](auto... arguments) {
    __tsan_acquire(&start);
    task(arguments...);
    __tsan_release(&end);
  });
  __tsan_acquire(&end);
}

}  // namespace

int DefaultThreadCount() {
  const int cores = tbb::info::default_concurrency();
  return std::min(cores, CpuQuota("/sys/fs/cgroup", "/proc/self/cgroup").value_or(cores));
}

struct ThreadPool::Arena {
  // TBB starts no more threads than there are cores unless it is told to.
  std::optional<tbb::global_control> more_than_cores;
  tbb::task_arena arena;
  // An arena of one would serve a second caller with a second thread.
  std::mutex only_caller;
};

ThreadPool::ThreadPool(int threads) : arena_(std::make_unique<Arena>()) {
  if (threads > tbb::info::default_concurrency()) {
    arena_->more_than_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  arena_->arena.initialize(std::max(threads, 1));
}

ThreadPool::~ThreadPool() = default;

void ThreadPool::Run(const std::function<void()>& work) {
  std::unique_lock turn(arena_->only_caller, std::defer_lock);
  if (threads() == 1) turn.lock();
  HandOver(work, [&](const auto& task) { arena_->arena.execute(task); });
}

int ThreadPool::threads() const { return arena_->arena.max_concurrency(); }

int CurrentThreadCount() { return tbb::this_task_arena::max_concurrency(); }

void ParallelFor(size_t count, const std::function<void(size_t)>& body) {
  std::atomic<size_t> next = 0;
  const auto drain = [&](size_t /*worker*/) {
    for (size_t i = next++; i < count; i = next++) body(i);
  };
  const size_t workers = std::min<size_t>(count, CurrentThreadCount());
  if (workers <= 1) return drain(0);
  // Isolated, so that a caller waiting for its last piece does not take up another's whole request.
  HandOver(drain, [&](const auto& task) {
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(size_t{0}, workers, task, tbb::simple_partitioner()); });
  });
}

}  // namespace cascade
