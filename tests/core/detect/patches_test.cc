#include <cmath>

#include <gmock/gmock.h>

#include "cascade/dataset/files.h"
#include "cascade/detect/detect.h"
#include "cascade/detect/peaks.h"
#include "cascade/model/xml.h"
#include "tests/core/detect/random_models.h"
#include "tests/core/detect/random_patches.h"
#include "tests/core/train/toy_data.h"
#include "tests/support/patch_reference.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;
using test::Must;
using test::RandomPatch;

constexpr Size kWindow = test::kPatchWindow;

Model PatchModel(const std::vector<PatchFeature>& features, std::vector<Stage> stages) {
  return Must(Model::Create(
      {.window = kWindow,
       .features = features,
       .stages = std::move(stages),
       .scan = SoftScan{.object = {0, 0, kWindow.width, kWindow.height}, .max_scale = 1}}));
}

// For each window of the first level, by rows.
std::vector<float> Margins(const Model& model, ImageView image) {
  const auto levels = Must(PlanPyramid(image.size(), model, {}));
  std::vector<float> all(levels[0].windows());
  Must(Scanner(model).ScanMargins(image, levels, {}, [&](int, const Box& tile, auto margins) {
    for (int y = 0; y < tile.height; ++y) {
      std::ranges::copy(margins.subspan(y * tile.width, tile.width),
                        &all[(tile.y + y) * levels[0].columns + tile.x]);
    }
  }));
  return all;
}

TEST(Patches, FeaturesAreThoseOfMatchTemplate) {
  constexpr int kSteps = 64;
  test::Rng random(5);
  const Image image = test::Clutter({110, 80}, 1);
  const test::PlainPatchMaps plain(image);
  for (int trial = 0; trial < 24; ++trial) {
    // A ladder of stumps on one feature, whose sum is the feature's value.
    const PatchFeature patch = RandomPatch(random);
    const cv::Mat1f expected = plain.Map(patch);
    const auto range = static_cast<float>(cv::norm(expected, cv::NORM_INF));
    Stage ladder;
    for (int i = 0; i < kSteps; ++i) {
      const float step = range / kSteps;
      ladder.trees.push_back({{{.threshold = (2 * i + 1 - kSteps) * step}}, {-step, step}});
    }
    const std::vector<float> values = Margins(PatchModel({patch}, {ladder}), image);
    const int columns = image.width() - kWindow.width + 1;
    double error = 0;
    int compared = 0;
    for (size_t i = 0; i < values.size(); ++i) {
      const cv::Point at(i % columns + patch.box.x, i / columns + patch.box.y);
      const int border = patch.blur + 2;
      if (!at.inside({border, border, expected.cols - 2 * border, expected.rows - 2 * border}))
        continue;
      error += std::abs(values[i] - expected(at));
      ++compared;
    }
    ASSERT_GT(compared, 100);
    EXPECT_LT(error / compared, 0.015 * range) << "trial " << trial;
  }
}

// Dropping blocks of windows must not change what the others get.
TEST(Patches, HitsAreTheWindowsWhoseSumsPassEveryStage) {
  test::Rng random(6);
  const Image image = test::RandomImage(random, {340, 60});
  std::vector<PatchFeature> features;
  std::vector<Stage> stages(4);
  Stage all{.threshold = -100};
  std::vector<bool> alive;
  std::vector<float> sums;
  for (Stage& stage : stages) {
    for (int i = 0; i < 3; ++i) {
      stage.trees.push_back({{{.feature = static_cast<int>(features.size()), .threshold = 1e-4F}},
                             {Between(random, -99, -1) / 64.F, Between(random, 1, 99) / 64.F}});
      features.push_back(RandomPatch(random));
      all.trees.push_back(stage.trees.back());
    }
    stage.threshold = all.trees.size() / 2.F - 0.5F;
    // Stages that reject nothing.
    const Stage nothing{.trees = {{{Node{}}, {0, 0}}}, .threshold = all.threshold};
    sums = Margins(PatchModel(features, {all, nothing}), image);
    alive.resize(sums.size(), true);
    for (size_t i = 0; i < sums.size(); ++i) alive[i] = alive[i] && sums[i] >= stage.PassMark();
  }
  const Model model = PatchModel(features, stages);
  const auto levels = Must(PlanPyramid(image.size(), model, {}));
  std::vector<Hit> expected;
  for (int i = 0; i < std::ssize(sums); ++i) {
    if (alive[i]) expected.push_back({0, i % levels[0].columns, i / levels[0].columns, sums[i]});
  }
  ASSERT_GT(expected.size(), 20);
  ASSERT_LT(expected.size(), sums.size() / 2);
  const Scanner scanner(Must(ReadModelXml(WriteModelXml(model))));
  test::OnEveryInstructionSet([&] { EXPECT_TRUE(Must(scanner.Scan(image, levels)) == expected); });
}

TEST(Patches, TilesOfALargeImageGiveTheMarginsOfItsParts) {
  test::Rng random(7);
  const Image image = test::Clutter({700, 340}, 2);
  std::vector<PatchFeature> features;
  Stage stage;
  for (int i = 0; i < 12; ++i) {
    // Two stumps share each patch.
    if (i % 2 == 0) features.push_back(RandomPatch(random));
    stage.trees.push_back(
        {{{.feature = i / 2, .threshold = Between(random, -9, 9) * 1e-4F + 5e-5F}},
         {Between(random, -99, -1) / 64.F, Between(random, 1, 99) / 64.F}});
  }
  const Model model = PatchModel(features, {stage});
  constexpr Box kPart{180, 100, 150, 130};
  constexpr int kBorder = 25;
  const cv::Mat1f whole =
      cv::Mat(Margins(model, image), true).reshape(1, image.height() - kWindow.height + 1);
  const cv::Mat1f part = cv::Mat(Margins(model, image.view().Crop(kPart)), true)
                             .reshape(1, kPart.height - kWindow.height + 1);
  const cv::Rect inner(kBorder, kBorder, part.cols - 2 * kBorder, part.rows - 2 * kBorder);
  EXPECT_LT(cv::countNonZero(whole(inner + cv::Point(kPart.x, kPart.y)) != part(inner)), 3);
  EXPECT_GT(cv::norm(part(inner) - cv::mean(part(inner)), cv::NORM_INF), 1);
}

TEST(Patches, APeakIsTheHighestPointWithinItsOwnBox) {
  const Model model = Must(Model::Create(
      {.window = kWindow,
       .features = std::vector<PatchFeature>(),
       .scan = SoftScan{.object = {0, 0, kWindow.width, kWindow.height}, .hamming_taps = 5}}));
  std::vector<Hit> hits;
  const auto add_square = [&](int x, int y, int radius) {
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) hits.push_back({0, x + dx, y + dy});
    }
  };
  add_square(20, 20, 2);
  add_square(32, 20, 1);   // A shoulder of the first.
  add_square(20, 32, 1);   // An object that touches it from below.
  add_square(100, 20, 0);  // Two of the same height.
  add_square(110, 22, 0);
  std::ranges::sort(hits, {}, [](const Hit& hit) { return std::pair(hit.y, hit.x); });
  const std::vector<Detection> peaks = FindPeaks(model, std::vector<Level>(1), hits);
  const auto at = [](int x, int y) {
    return testing::Field(&Detection::box, Box{x, y, kWindow.width, kWindow.height});
  };
  ASSERT_THAT(peaks, testing::ElementsAre(at(20, 20), at(100, 20), at(20, 32)));
  EXPECT_EQ(peaks[0].score, 1);
}

// The boxes and scores are those that the release which wrote the files found.
TEST(Patches, ModelsOfFormatVersion1DetectAsTheyDid) {
  Image image = test::Clutter({160, 120}, 3);
  test::DrawRing(image, {20, 30, 24, 24}, 0.6);
  test::DrawRing(image, {101, 72, 24, 24}, 0.6);
  const auto detect = [&](const std::string& name) {
    const std::string xml = Must(ReadFile(CASCADE_STORED_MODELS "/" + name));
    return Must(Detect(Scanner(Must(ReadModelXml(xml))), image));
  };
  const auto is = [](Box box, float score, int neighbors) {
    return testing::AllOf(testing::Field(&Detection::box, box),
                          testing::Field(&Detection::score, testing::FloatNear(score, 1e-5F)),
                          testing::Field(&Detection::neighbors, neighbors));
  };
  EXPECT_THAT(detect("rings-paper-v1.xml"),
              testing::ElementsAre(is({20, 30, 24, 24}, 0.269859F, 6),
                                   is({101, 72, 24, 24}, 0.230988F, 5)));
  EXPECT_THAT(detect("rings-patches-v1.xml"),
              testing::ElementsAre(is({21, 30, 23, 23}, 4.751005F, 23),
                                   is({101, 72, 24, 24}, 4.751005F, 18)));
}

TEST(Patches, BadOnesAreRefused) {
  const auto create = [](const PatchFeature& patch) {
    return Model::Create(
        {.window = kWindow, .features = std::vector{patch}, .scan = SoftScan{{0, 0, 9, 9}}});
  };
  const std::vector<int16_t> ramp = {-4, -3, -2, -1, 0, 1, 2, 3, 4};
  EXPECT_EQ(create({.box = {-1, -1, 3, 3}, .pixels = ramp}).status(), absl::OkStatus());
  EXPECT_THAT(create({.box = {-2, 0, 3, 3}, .pixels = ramp}), test::IsInvalid("outside"));
  EXPECT_THAT(create({.box = {0, 0, 5, 5}, .pixels = ramp}), test::IsInvalid("square"));
  EXPECT_THAT(create({.box = {0, 0, 3, 3}, .blur = 9, .pixels = ramp}), test::IsInvalid("blur"));
  EXPECT_THAT(create({.box = {0, 0, 3, 3}, .pixels = std::vector<int16_t>(9)}),
              test::IsInvalid("norm"));
}

}  // namespace
}  // namespace cascade
