#include "cascade/detect/suppress.h"

#include <gmock/gmock.h>

#include "cascade/detect/peaks.h"
#include "tests/core/detect/random_models.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;
using testing::ElementsAre;

TEST(SuppressOverlaps, KeepsWhatComparingAllPairsKeeps) {
  for (int seed = 0; seed < 50; ++seed) {
    test::Rng random(seed);
    std::vector<Detection> windows(300);
    for (int i = 0; Detection & window : windows) {
      const int side = Between(random, 5, Between(random, 5, 90));
      window = {{Between(random, -40, 300), Between(random, -40, 300), side, side}, -1.F * i++, 1};
    }
    std::vector<Detection> kept;
    for (const Detection& window : windows) {
      const auto winner = std::ranges::find_if(kept, [&](const Detection& it) {
        return Iou(it.box, window.box) >= 0.3 ||
               Intersection(it.box, window.box).area() >=
                   0.65 * std::min(it.box.area(), window.box.area());
      });
      winner == kept.end() ? kept.push_back(window) : void(++winner->neighbors);
    }
    std::ranges::shuffle(windows, random);
    EXPECT_TRUE(std::ranges::equal(SuppressOverlaps(windows), kept,
                                   [](const auto& a, const auto& b) {
                                     return a.score == b.score && a.neighbors == b.neighbors;
                                   }))
        << "seed " << seed;
  }
}

TEST(SuppressOverlaps, WindowsThatAgreeVoteOnTheBox) {
  const std::vector<Detection> windows = {
      {{100, 100, 40, 40}, 3, 1}, {{108, 100, 40, 40}, 1, 1}, {{110, 110, 8, 8}, 0, 1}};
  EXPECT_THAT(SuppressOverlaps(windows), ElementsAre(Detection{{102, 100, 40, 40}, 3, 3}));
}

TEST(FindPeaks, GivesOneBoxForEachBlobAndTheLargerScoresMore) {
  const Model model = test::Must(Model::Create({.window = {20, 10},
                                                .features = std::vector<PatchFeature>(),
                                                .scan = SoftScan{{0, 0, 20, 10}, 2, 1, 1, 0, 9}}));
  std::vector<Hit> hits;
  for (int y = 10; y < 19; ++y) {
    for (int x = 30; x < 39; ++x) hits.push_back({0, x, y});
    if (y == 12) hits.insert(hits.end(), {{0, 70, y}, {0, 71, y}});
  }
  const std::vector<Detection> peaks = FindPeaks(model, std::vector<Level>(1), hits);
  ASSERT_EQ(peaks.size(), 2);
  EXPECT_EQ(peaks[0].box, (Box{70, 12, 20, 10}));
  EXPECT_LT(peaks[0].score, 0.2);
  EXPECT_EQ(peaks[1], (Detection{{34, 14, 20, 10}, 1, 81}));
}

}  // namespace
}  // namespace cascade
