#include "server/jobs/right_of_way.h"

#include <sys/wait.h>

#include "server/jobs/worker_process.h"
#include "tests/support/status.h"

namespace cascade::server {
namespace {

class RightOfWayTest : public testing::Test {
 protected:
  RightOfWayTest() { right_of_way_.SetJob(job_->pid()); }

  // Waits until the job has stopped or continued, and says which.
  int Await(int change) const {
    siginfo_t seen{};
    waitid(P_PID, job_->pid(), &seen, change | WEXITED | WNOWAIT);
    return seen.si_code;
  }

  const std::unique_ptr<WorkerProcess> job_ =
      test::Must(WorkerProcess::Start("/bin/sleep", {"sleep", "60"}, "UNUSED="));
  RightOfWay right_of_way_;
};

TEST_F(RightOfWayTest, TheJobPausesForADetection) {
  right_of_way_.Run([&] { EXPECT_EQ(Await(WSTOPPED), CLD_STOPPED); });
  EXPECT_EQ(Await(WCONTINUED), CLD_CONTINUED);
}

TEST_F(RightOfWayTest, ALoadWithoutGapsDoesNotHoldTheJobForEver) {
  right_of_way_.Run([&] {
    EXPECT_EQ(Await(WSTOPPED), CLD_STOPPED);
    EXPECT_EQ(Await(WCONTINUED), CLD_CONTINUED);
  });
}

}  // namespace
}  // namespace cascade::server
