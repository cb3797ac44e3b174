#include <cmath>

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

#include "cascade/detect/scanner.h"
#include "cascade/image/mat.h"
#include "tests/core/detect/random_models.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;

// The feature in floating point, from cv::cartToPolar, which OpenCV's trainer takes its angles
// from.
double FeatureByAngles(const cv::Mat1b& window, const HogFeature& feature) {
  cv::Mat1b padded;
  cv::copyMakeBorder(window, padded, 1, 1, 1, 1, cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
  const cv::Mat1f grey = padded;
  const auto [x, y, width, height] = feature.cell;
  const auto block = [&, x = x, y = y, size = cv::Size(2 * width, 2 * height)](int dx, int dy) {
    return grey(cv::Rect({x + 1 + dx, y + 1 + dy}, size));
  };
  cv::Mat1f lengths;
  cv::Mat1f angles;
  cv::cartToPolar(block(1, 0) - block(-1, 0), block(0, 1) - block(0, -1), lengths, angles);
  double part = 0;
  for (int row = 0; row < lengths.rows; ++row) {
    for (int column = 0; column < lengths.cols; ++column) {
      const int direction =
          (cvFloor(angles(row, column) * static_cast<float>(9 / CV_PI) - 0.5F) + 9) % 9;
      const int cell = row / height * 2 + column / width;
      if (cell * 9 + direction == feature.component) part += lengths(row, column);
    }
  }
  return part / (cv::sum(lengths)[0] + 0.001);
}

bool IsBelow(ImageView window, const HogFeature& feature, double threshold) {
  ModelSpec spec{.window = window.size(), .features = std::vector{feature}};
  spec.stages = {{.trees = {{{{.threshold = static_cast<float>(threshold)}}, {1, -1}}}}};
  return Scanner(test::Must(Model::Create(spec))).Accepts({&window, 1})[0];
}

TEST(Hog, FeaturesHaveTheValuesOfOpenCvsTrainer) {
  test::Rng random(4);
  for (int trial = 0; trial < 360; ++trial) {
    const Image window = test::RandomImage(random, {32, 20});
    const HogFeature feature{{8 * Between(random, 0, 2), 4 * Between(random, 0, 1), 8, 8},
                             trial % 36};
    const double value = FeatureByAngles(AsMat(window), feature);
    EXPECT_TRUE(IsBelow(window, feature, value + 1e-5)) << "trial " << trial;
    EXPECT_FALSE(IsBelow(window, feature, value - 1e-5)) << "trial " << trial;
  }
}

}  // namespace
}  // namespace cascade
