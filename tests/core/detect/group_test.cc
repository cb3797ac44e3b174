#include "cascade/detect/group.h"

#include <gmock/gmock.h>

#include "tests/core/detect/random_models.h"
#include "tests/support/opencv_oracle.h"

namespace cascade {
namespace {

using test::Between;

TEST(GroupWindows, MatchesOpenCvOnRandomWindows) {
  size_t groups = 0;
  for (int seed = 0; seed < 300; ++seed) {
    test::Rng random(seed);
    const int field = Between(random, 5, 300);
    const int sizes = Between(random, 0, 60);
    std::vector<Detection> windows(Between(random, 0, 500));
    std::vector<cv::Rect> rects;
    for (Detection& window : windows) {
      const int width = 3 + seed % 20 + Between(random, 0, sizes);
      window.box = {Between(random, 0, field), Between(random, 0, field), width,
                    width * (1 + seed % 3) / 2 + Between(random, 1, 2)};
      rects.emplace_back(window.box.x, window.box.y, window.box.width, window.box.height);
    }
    const int min_neighbors = 1 + seed % 4;
    std::vector<int> counts;
    cv::groupRectangles(rects, counts, min_neighbors, 0.2);
    std::vector<Detection> expected(rects.size());
    for (size_t i = 0; i < rects.size(); ++i) {
      expected[i] = {{rects[i].x, rects[i].y, rects[i].width, rects[i].height}, 0, counts[i]};
    }
    EXPECT_THAT(GroupWindows(windows, min_neighbors), testing::UnorderedElementsAreArray(expected))
        << "seed " << seed;
    groups += expected.size();
  }
  EXPECT_GT(groups, 1000);
}

TEST(GroupWindows, AddsUpScores) {
  const std::vector<Detection> windows = {
      {{10, 10, 20, 20}, 0.5, 1}, {{12, 10, 22, 22}, 2, 1}, {{90, 10, 20, 20}, 7, 1}};
  EXPECT_THAT(GroupWindows(windows, 1), testing::ElementsAre(Detection{{11, 10, 21, 21}, 2.5, 2}));
}

// Comparing all pairs, of windows or of groups, would take minutes.
TEST(GroupWindows, CopesWithVeryManyGroups) {
  std::vector<Detection> windows;
  for (int y = 0; y < 300; ++y) {
    for (int x = 0; x < 600; ++x) windows.push_back({{x / 2 * 30 + x % 2, y * 30, 20, 20}, 1, 1});
  }
  EXPECT_EQ(GroupWindows(windows, 1).size(), 300 * 300);
}

}  // namespace
}  // namespace cascade
