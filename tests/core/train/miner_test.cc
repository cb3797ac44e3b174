#include "cascade/train/miner.h"

#include <set>
#include <string>

#include <gtest/gtest.h>

#include "tests/core/train/toy_data.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Must;
constexpr Size kWindow = {12, 12};

// Accepts the windows in which one LBP code is below 32 * `words`.
Scanner Sieve(int words) {
  Node node;
  std::fill_n(node.subset.begin(), words, ~0U);
  return Scanner(Must(Model::Create({.window = kWindow,
                                     .features = std::vector<LbpFeature>{{{0, 0, 4, 4}}},
                                     .stages = {{.trees = {{{node}, {1, -1}}}}}})));
}

std::set<std::string> Distinct(const WindowSet& windows) {
  std::set<std::string> distinct;
  for (const ImageView view : windows.Views()) distinct.emplace(view.row(0), view.row(view.height));
  return distinct;
}

struct Mine {
  explicit Mine(const test::ToyData& data)
      : reader(data.reader()), pictures(data.dataset, reader, plan, {}, stop) {}

  ItemReader reader;
  Plan plan{.settings = {.label = "ring"}, .photo_cache_bytes = 1 << 20};
  StopCheck stop;
  Pictures pictures;
  Miner miner{pictures, kWindow, 1};
};

TEST(Miner, KeepsSurvivorsAndSpreadsNewNegativesOverThePhotos) {
  test::ToyData data;
  data.AddBackgrounds(20, {80, 60});
  Mine mine(data);
  Miner& miner = mine.miner;
  EXPECT_EQ(Must(miner.Refill(Sieve(8), 300, 0)).acceptance_ratio, 1);
  miner.DropRejected(Sieve(2));
  const std::set<std::string> survivors = Distinct(miner.negatives());
  ASSERT_THAT(survivors.size(), testing::AllOf(testing::Gt(30U), testing::Lt(200U)));

  const MiningTally tally = Must(miner.Refill(Sieve(2), 300, 0));
  EXPECT_NEAR(tally.acceptance_ratio, survivors.size() / 300.0, 0.1);
  const std::set<std::string> refilled = Distinct(miner.negatives());
  EXPECT_EQ(refilled.size(), 300U);
  EXPECT_TRUE(std::ranges::includes(refilled, survivors));
  EXPECT_THAT(Sieve(2).Accepts(miner.negatives().Views()), testing::Each(true));
  std::set<uint32_t> photos;
  for (const WindowOrigin& origin : miner.state().negatives) photos.insert(origin.photo);
  EXPECT_EQ(photos.size(), 20U);
}

TEST(Miner, FindsEachWindowOfAScanOnceBeforeItRunsOut) {
  const Image photo = test::Clutter({560, 150}, 1);  // Its first level has several tiles.
  test::ToyData data;
  data.Add(ItemKind::kPhoto, photo);
  data.Add(ItemKind::kPhoto, photo);
  const Scanner scanner = Sieve(1);
  const std::vector<Level> levels = Must(PlanPyramid(photo.size(), kWindow, {}));
  std::vector<Image> resampled;
  resampled.reserve(levels.size());
  for (const Level& level : levels) {
    resampled.push_back(Resample(photo, level.size, {0, 0, level.size.width, level.size.height}));
  }
  WindowSet expected(kWindow);
  for (const Hit& hit : Must(scanner.Scan(photo, levels, {.skip_after_rejection = false}))) {
    expected.Append(resampled[hit.level].view().Crop({hit.x, hit.y, 12, 12}));
  }

  Mine mine(data);
  Must(mine.miner.Refill(scanner, 500, 0));
  EXPECT_FALSE(mine.miner.state().exhausted);
  Must(mine.miner.Refill(scanner, expected.size() + 1, 0));
  EXPECT_TRUE(mine.miner.state().exhausted);
  EXPECT_EQ(mine.miner.negatives().size(), Distinct(expected).size());
  EXPECT_TRUE(Distinct(mine.miner.negatives()) == Distinct(expected));
}

TEST(Miner, AvoidsExamplesAndIgnoredRegionsButNotOtherLabels) {
  const Box ring = {5, 5, 20, 20};
  const Box ignored = {30, 0, 30, 30};
  const Box other = {10, 35, 20, 20};
  test::ToyData data;
  data.Add(ItemKind::kPhoto, test::Clutter({60, 60}, 1),
           {{ring, "ring"}, {ignored, "ring", true}, {other, "other"}});
  Mine mine(data);
  Must(mine.miner.Refill(Sieve(8), 100'000, 0));
  std::array<double, 3> most{};
  for (const auto& [photo, level, x, y] : mine.miner.state().negatives) {
    const Box box = WindowInImage({.scale = 60.0F / level.width}, kWindow, x, y);
    const auto shared = [&](const Box& with) { return 1.0 * Intersection(box, with).area(); };
    most[0] = std::max(most[0], shared(ring) / (box.area() + ring.area() - shared(ring)));
    most[1] = std::max(most[1], shared(ignored) / box.area());
    most[2] = std::max(most[2], shared(other) / (box.area() + other.area() - shared(other)));
  }
  EXPECT_LT(most[0], 0.36);
  EXPECT_LT(most[1], 0.36);
  EXPECT_GT(most[2], 0.8);
}

TEST(Miner, GivesUpBelowTheLeastRatio) {
  test::ToyData data;
  data.AddBackgrounds(100, {60, 60});
  Mine mine(data);
  const MiningTally tally = Must(mine.miner.Refill(Sieve(0), 100, 0.01));
  EXPECT_EQ(tally.acceptance_ratio, 0);
  EXPECT_FALSE(mine.miner.state().exhausted);
}

}  // namespace
}  // namespace cascade
