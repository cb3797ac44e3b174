#include "cascade/detect/scanner.h"

#include <atomic>

#include <gmock/gmock.h>

#include "cascade/base/thread_pool.h"
#include "cascade/model/xml.h"
#include "tests/core/detect/random_models.h"
#include "tests/core/detect/reference.h"
#include "tests/support/opencv_oracle.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;
using test::Must;

struct Trial {
  Model model;
  Image image;
  PyramidOptions pyramid;
};

// Most windows are of the usual size. Some are large, and some images span several tiles each way.
Trial RandomTrial(FeatureFamily family, int seed, bool branches) {
  test::Rng random(seed);
  const int largest = seed % 10 == 9 ? 220 : seed % 4 == 3 ? 70 : 26;
  const Size window{Between(random, largest / 7, largest), Between(random, largest / 7, largest)};
  const Size extra = seed % 6 == 0   ? Size{Between(random, 520, 1100), Between(random, 0, 24)}
                     : seed % 6 == 1 ? Size{Between(random, 0, 50), Between(random, 260, 560)}
                                     : Size{Between(random, 0, 150), Between(random, 0, 100)};
  return {test::RandomModel(random, {.family = family,
                                     .window = window,
                                     .stages = Between(random, 1, 8),
                                     .max_tree_nodes = std::array{1, 1, 3, 1, 15}[seed % 5],
                                     .branches = branches}),
          test::RandomImage(random, {window.width + extra.width, window.height + extra.height}),
          {.scale_factor = Between(random, 115, 220) / 100.0}};
}

class EachFamily : public testing::TestWithParam<FeatureFamily> {};
INSTANTIATE_TEST_SUITE_P(Scanner, EachFamily,
                         testing::Values(FeatureFamily::kHaar, FeatureFamily::kLbp,
                                         FeatureFamily::kHog));

TEST_P(EachFamily, RandomModelsGiveTheReferencesHits) {
  int trials_with_hits = 0;
  for (int seed = 0; seed < 150; ++seed) {
    const auto [model, image, pyramid] = RandomTrial(GetParam(), seed, seed % 7 == 6);
    const auto levels = Must(PlanPyramid(image.size(), model.window(), pyramid));
    const ScanOptions options{.skip_after_rejection = seed % 8 != 7};
    const auto expected = ScanByReference(model, image, levels, options.skip_after_rejection);
    trials_with_hits += !expected.empty();
    const Scanner scanner(model);
    test::OnEveryInstructionSet([&, &image = image] {
      std::vector<Hit> hits;
      ThreadPool(1 + seed % 3).Run([&] { hits = Must(scanner.Scan(image, levels, options)); });
      EXPECT_TRUE(hits == expected)
          << "seed " << seed << ": " << hits.size() << " hits for " << expected.size();
    });
  }
  EXPECT_GE(trials_with_hits, 100);
}

TEST_P(EachFamily, AcceptsJudgesACutOutWindowAsTheReferenceDoes) {
  test::Rng random(1);
  const Scanner scanner(test::RandomModel(random, {.family = GetParam(), .stages = 2}));
  const Image image = test::RandomImage(random, {200, 200});
  const auto levels = Must(PlanPyramid({24, 24}, {24, 24}, {}));
  std::vector<ImageView> windows;
  std::vector<bool> expected;
  for (int i = 0; i < 200; ++i) {
    windows.push_back(
        image.view().Crop({Between(random, 0, 176), Between(random, 0, 176), 24, 24}));
    expected.push_back(!ScanByReference(scanner.model(), windows.back(), levels).empty());
  }
  ASSERT_THAT(expected, testing::IsSupersetOf({true, false}));
  EXPECT_EQ(scanner.Accepts(windows), expected);
}

TEST(Scanner, RandomModelsGiveOpenCvsBoxes) {
  size_t boxes = 0;
  for (int seed = 100; seed < 180; ++seed) {
    const auto family = seed < 150 ? FeatureFamily::kHaar : FeatureFamily::kLbp;
    const auto [model, image, pyramid] = RandomTrial(family, seed, false);
    cv::CascadeClassifier opencv = test::OpenCvClassifier(WriteModelXml(model));
    DetectOptions options{.pyramid = pyramid, .min_neighbors = 0};
    const auto windows = test::SortedBoxes(Must(Detect(Scanner(model), image, options)));
    EXPECT_TRUE(windows == test::OpenCvBoxes(opencv, image, options)) << "seed " << seed;
    if (windows.size() > 2000) continue;  // OpenCV's grouping is quadratic.
    options.min_neighbors = 1 + seed % 3;
    const auto groups = test::SortedBoxes(Must(Detect(Scanner(model), image, options)));
    EXPECT_EQ(groups, test::OpenCvBoxes(opencv, image, options)) << "seed " << seed;
    boxes += groups.size();
  }
  EXPECT_GT(boxes, 100);
}

// The window at an odd place after a long run of failures is the one that OpenCV skips.
TEST(Scanner, SkippingCarriesAcrossTiles) {
  ModelSpec spec{.window = {3, 3}, .features = std::vector<LbpFeature>{{{0, 0, 1, 1}}}};
  spec.stages = {{.trees = {{.nodes = {{.subset = {1}}}, .leaves = {1, -1}}}, .threshold = 0}};
  const Scanner finds_peaks(Must(Model::Create(spec)));
  for (const int column : {256, 257, 900, 901}) {
    Image image({2000, 3});
    std::fill_n(image.row(0), image.size().area(), 0);
    image.row(1)[2 * column + 1] = 255;
    const auto levels = Must(PlanPyramid(image.size(), {3, 3}, {.scale_factor = 2}));
    EXPECT_EQ(Must(finds_peaks.Scan(image, levels)).size(), column % 2 == 0 ? 1 : 0) << column;
  }
}

class ModelWithoutStages : public testing::Test {
 protected:
  test::Rng random_{2};
  const Scanner scanner_{
      Must(Model::Create({.window = {8, 8}, .features = std::vector<LbpFeature>()}))};
  const Image image_ = test::RandomImage(random_, {900, 700});
  const std::vector<Level> levels_ = Must(PlanPyramid(image_.size(), {8, 8}, {.scale_factor = 3}));
};

TEST_F(ModelWithoutStages, AcceptsEveryWindow) {
  EXPECT_EQ(Must(scanner_.Scan(image_, {&levels_[1], 1})).size(), levels_[1].windows());
}

TEST_F(ModelWithoutStages, IsRefusedPastTheLimitOfHits) {
  EXPECT_THAT(scanner_.Scan(image_, levels_, {.max_hits = 1000}),
              test::Fails(absl::StatusCode::kResourceExhausted, "more than 1000 windows"));
}

TEST_F(ModelWithoutStages, EndsAtTheFirstPollThatSaysStop) {
  std::atomic<int> polls = 0;
  ThreadPool(1).Run([&] {
    EXPECT_THAT(scanner_.Scan(image_, levels_, {.stop = [&] { return ++polls >= 2; }}),
                test::Fails(absl::StatusCode::kCancelled, "stopped"));
  });
  EXPECT_EQ(polls, 2);
}

}  // namespace
}  // namespace cascade
