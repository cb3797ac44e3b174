#include <cmath>

#include <gmock/gmock.h>

#include "cascade/detect/scanner.h"
#include "cascade/model/xml.h"
#include "tests/core/detect/random_models.h"
#include "tests/core/train/toy_data.h"
#include "tests/support/patch_reference.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;
using test::Must;

constexpr Size kWindow{30, 12};

// A blob or a ramp, with noise: something that parts of an image resemble.
PatchFeature RandomPatch(test::Rng& random) {
  const int half = Between(random, 1, kMaxPatchSide / 2);
  const int side = 2 * half + 1;
  PatchFeature patch{static_cast<PatchFilter>(Between(random, 0, kPatchFilters - 1)),
                     {Between(random, 0, kWindow.width - 1) - half,
                      Between(random, 0, kWindow.height - 1) - half, side, side},
                     Between(random, 0, kMaxPatchBlur),
                     std::vector<int16_t>(side * side)};
  const int slope = Between(random, -20, 20);
  for (int i = 0; i < side * side / 2; ++i) {
    patch.pixels[i] = slope * (i % side - half) + 10 * (i / side - half) + Between(random, 1, 40);
    patch.pixels.end()[-1 - i] = -patch.pixels[i];
  }
  return patch;
}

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

// Dropping blocks of windows, by the stages or as hopeless, must not change what the others get.
TEST(Patches, HitsAreTheWindowsWhoseSumsPassEveryStage) {
  test::Rng random(6);
  const Image image = test::RandomImage(random, {340, 60});
  std::vector<PatchFeature> features;
  std::vector<Stage> stages(4);
  Stage all;
  std::vector<bool> alive;
  std::vector<float> sums;
  for (Stage& stage : stages) {
    for (int i = 0; i < 3; ++i) {
      stage.trees.push_back({{{.feature = static_cast<int>(features.size())}},
                             {Between(random, -99, -1) / 64.F, Between(random, 1, 99) / 64.F}});
      features.push_back(RandomPatch(random));
      all.trees.push_back(stage.trees.back());
    }
    stage.threshold = all.trees.size() / 2.F - 0.5F;
    sums = Margins(PatchModel(features, {all}), image);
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
