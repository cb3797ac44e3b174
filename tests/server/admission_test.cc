#include "server/detect/admission.h"

#include <atomic>
#include <future>
#include <thread>

#include "cascade/wire/status.h"
#include "server/access/gate.h"
#include "server/detect/frame_slot.h"
#include "server/telemetry/log.h"
#include "tests/support/status.h"

namespace cascade::server {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

template <class Condition>
void WaitUntil(const Condition& condition) {
  while (!condition()) std::this_thread::yield();
}

// Its one place is taken until Release().
class AdmissionTest : public testing::Test {
 protected:
  AdmissionTest() {
    WaitUntil([&] { return admission_.running() == 1; });
  }
  ~AdmissionTest() override { Release(); }

  void Release() { released_ = true; }

  std::future<absl::Status> Queue(size_t bytes, const StopCheck& stop,
                                  const std::function<void()>& work) {
    const int before = admission_.queued();
    auto result =
        std::async(std::launch::async, [=, this] { return admission_.Run(bytes, stop, work); });
    WaitUntil([&] { return admission_.queued() > before; });
    return result;
  }

  Admission admission_{{.running = 1, .queued = 2, .queued_bytes = 100}};
  std::atomic<bool> released_ = false;
  std::future<absl::Status> holder_ = std::async(std::launch::async, [this] {
    return admission_.Run(0, {}, [this] { WaitUntil([&] { return released_.load(); }); });
  });
};

TEST(AdmissionBudgetTest, WhatRunsTogetherFitsTheBudgetAndWhatCannotRunsAlone) {
  Admission admission({.running = 8, .running_bytes = 100});
  const StopCheck impatient = [&] { return admission.queued() > 0; };
  const auto beside = [&](size_t first, size_t second) {
    absl::Status status;
    Must(admission.Run(first, {}, [&] { status = admission.Run(second, impatient, [] {}); }));
    return status.ok();
  };
  EXPECT_TRUE(beside(60, 40));
  EXPECT_FALSE(beside(60, 41));
  EXPECT_FALSE(beside(500, 1));
}

TEST_F(AdmissionTest, ServesInOrderAndRefusesPastEitherLimit) {
  std::string order;
  auto first = Queue(60, {}, [&] { order += "1"; });
  EXPECT_TRUE(wire::IsOverloaded(admission_.Run(60, {}, [&] { order += "too large"; })));
  auto second = Queue(1, {}, [&] { order += "2"; });
  EXPECT_TRUE(wire::IsOverloaded(admission_.Run(1, {}, [&] { order += "too many"; })));
  Release();
  Must(first.get());
  Must(second.get());
  EXPECT_EQ(order, "12");
  EXPECT_EQ(admission_.running(), 0);
}

TEST_F(AdmissionTest, DropsWorkThatWasAbandonedInTheQueue) {
  std::atomic<bool> gone = false;
  auto abandoned = Queue(100, [&] { return gone.load(); }, [] { ADD_FAILURE() << "it ran"; });
  gone = true;
  EXPECT_THAT(abandoned.get(), Fails(StatusCode::kCancelled, "turn"));
  auto next = Queue(100, {}, [] {});
  Release();
  Must(next.get());
}

TEST(FrameSlotTest, KeepsOnlyTheNewestOfFramesThatAllowIt) {
  FrameSlot slot;
  v1::StreamDetectRequest frame;
  frame.set_newest_only(true);
  for (int id = 1; id <= 3; ++id) {
    frame.set_frame_id(id);
    slot.Put(frame);
  }
  slot.Close();
  const FrameSlot::Taken taken = slot.Take().value();
  EXPECT_EQ(taken.frame.frame_id(), 3);
  EXPECT_EQ(taken.skipped, 2);
  EXPECT_FALSE(slot.Take());
}

TEST(GateTest, DrainingFinishesWhatRunsAndRefusesWhatIsNew) {
  SetLogLevel(LogLevel::kError);
  Metrics metrics;
  Gate gate({}, metrics);
  std::atomic<bool> started = false;
  std::atomic<bool> finished = false;
  auto under_way = std::async(std::launch::async, [&] {
    return gate.Serve({}, "Slow", Role::kDetect, [&] {
      started = true;
      WaitUntil([&] { return gate.draining(); });
      EXPECT_THAT(gate.Serve({}, "Late", Role::kDetect, absl::OkStatus),
                  Fails(StatusCode::kUnavailable, "stopping"));
      finished = true;
      return absl::OkStatus();
    });
  });
  WaitUntil([&] { return started.load(); });
  gate.Drain(std::chrono::minutes(1));
  EXPECT_TRUE(finished);
  Must(under_way.get());
}

}  // namespace
}  // namespace cascade::server
