#include "cascade/image/draw.h"

#include <climits>
#include <vector>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>

#include "cascade/image/mat.h"

namespace cascade {
namespace {

// Which pixels of a black image turn bright green.
cv::Mat Painted(Size size, const std::vector<LabelledBox>& boxes) {
  Image image(size, PixelFormat::kRgb);
  AsMat(image).setTo(0);
  DrawBoxes(boxes, image);
  cv::Mat green;
  cv::extractChannel(AsMat(image), green, 1);
  return green == PaletteColour(0).green;
}

TEST(DrawBoxes, FramesABoxWithoutCoveringIt) {
  const cv::Mat painted = Painted({640, 480}, {{{100, 120, 80, 60}, "face 0.93"}});
  EXPECT_EQ(cv::countNonZero(painted(cv::Rect(100, 120, 80, 60))), 0);
  EXPECT_EQ(cv::countNonZero(painted(cv::Rect(99, 119, 82, 62))), 2 * 82 + 2 * 60);
  EXPECT_GT(cv::countNonZero(painted.rowRange(0, 115)), 100) << "the caption";
}

TEST(DrawBoxes, ThickensLinesWithTheImage) {
  const auto thickness = [](Size size) {
    return cv::countNonZero(Painted(size, {{{20, 20, 40, 40}}}).row(30)) / 2;
  };
  EXPECT_EQ(thickness({100, 100}), 1);
  EXPECT_GE(thickness({3000, 2000}), 6);
}

TEST(DrawBoxes, KeepsAFrameVisibleAtTheEdges) {
  const cv::Mat painted = Painted({64, 48}, {{{-5, -5, INT_MAX, INT_MAX}, "\xC3\xA9\xFF"}});
  EXPECT_EQ(cv::countNonZero(painted.row(47)), 64);
  EXPECT_EQ(cv::countNonZero(Painted({1, 1}, {{{0, 0, 1, 1}, "x"}})), 0);
}

}  // namespace
}  // namespace cascade
