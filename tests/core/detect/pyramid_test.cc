#include "cascade/detect/pyramid.h"

#include <cmath>

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "cascade/image/mat.h"
#include "tests/core/detect/random_models.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;
using test::IsInvalid;
using test::Must;

TEST(Resample, GivesAnyRegionOfWhatOpenCvResizes) {
  test::Rng random(3);
  for (int trial = 0; trial < 300; ++trial) {
    const Size size{Between(random, 1, trial % 2 == 0 ? 400 : 70), Between(random, 1, 40)};
    const Image image = test::RandomImage(random, size);
    const double scale = trial % 10 == 0 ? 2 : std::exp(Between(random, -70, 250) / 100.0);
    const Size level{std::max<int>(size.width / scale, 1), std::max<int>(size.height / scale, 1)};
    cv::Mat resized;
    cv::resize(AsMat(image), resized, {level.width, level.height}, 0, 0, cv::INTER_LINEAR_EXACT);
    const int x = Between(random, 0, 1) * Between(random, 0, level.width - 1);
    const int y = Between(random, 0, level.height - 1);
    const Box region{x, y, level.width - x, Between(random, 1, level.height - y)};
    test::OnEveryInstructionSet([&] {
      const Image ours = Resample(image, level, region);
      EXPECT_EQ(cv::norm(AsMat(ours), AsMat(AsView(resized).Crop(region)), cv::NORM_INF), 0)
          << "trial " << trial;
    });
  }
}

TEST(PlanPyramid, ObeysSizeLimitsEvenIfNoScaleIsLeft) {
  const auto levels = Must(PlanPyramid({640, 480}, {24, 24}, {2, {40, 40}, {100, 0}}));
  EXPECT_THAT(levels, testing::ElementsAre(testing::Field(&Level::scale, 2),
                                           testing::Field(&Level::scale, 4)));
  EXPECT_THAT(Must(PlanPyramid({640, 480}, {24, 24}, {2, {50, 50}, {60, 60}})), testing::IsEmpty());
  EXPECT_THAT(Must(PlanPyramid({23, 480}, {24, 24}, {})), testing::IsEmpty());
}

TEST(PlanPyramid, RefusesBadOptionsAndTooMuchWork) {
  const auto plan = [](const PyramidOptions& options) {
    return PlanPyramid({8000, 6000}, {24, 24}, options);
  };
  for (const double factor : {1.0001, 1.0, -2.0, 1e300, std::nan("")}) {
    EXPECT_THAT(plan({factor}), IsInvalid("the scale factor is"));
  }
  EXPECT_THAT(plan({1.002}), IsInvalid("Raise the scale factor"));
  EXPECT_THAT(plan({1.1, {-1, 0}}), IsInvalid("negative"));
  EXPECT_THAT(plan({1.1, {90, 90}, {80, 100}}), IsInvalid("90x90 is above the maximum size"));
}

}  // namespace
}  // namespace cascade
