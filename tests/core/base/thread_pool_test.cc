#include "cascade/base/thread_pool.h"

#include <atomic>
#include <chrono>
#include <thread>
#include <vector>

#include <gmock/gmock.h>

#include "cascade/base/try_each.h"

namespace cascade {
namespace {

TEST(ParallelFor, VisitsEachIndexOnce) {
  std::vector<int> visits(1000);
  ThreadPool(3).Run([&] { ParallelFor(visits.size(), [&](size_t i) { ++visits[i]; }); });
  EXPECT_THAT(visits, testing::Each(1));
}

TEST(ThreadPool, ManyCallersNeverExceedItsThreads) {
  for (const int threads : {1, 2}) {
    ThreadPool pool(threads);
    std::atomic<int> working = 0;
    std::atomic<int> too_many = 0;
    std::atomic<int> done = 0;
    const auto piece = [&](size_t) {
      if (++working > threads) ++too_many;
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      --working;
      ++done;
    };
    std::vector<std::jthread> callers(8);
    for (auto& caller : callers) {
      caller = std::jthread([&] { pool.Run([&] { ParallelFor(10, piece); }); });
    }
    callers.clear();
    EXPECT_EQ(done, 80);
    EXPECT_EQ(too_many, 0) << threads << " threads";
  }
}

TEST(TryEach, GivesTheFirstErrorAtAnyThreadCount) {
  for (const int threads : {1, 4}) {
    ThreadPool(threads).Run([] {
      std::atomic<int> calls = 0;
      const absl::Status status = TryEach(1000, [&](size_t index) {
        ++calls;
        return index < 7 ? absl::OkStatus() : absl::DataLossError(std::to_string(index));
      });
      EXPECT_EQ(status, absl::DataLossError("7"));
      EXPECT_LT(calls, 100);
    });
  }
}

}  // namespace
}  // namespace cascade
