#include <algorithm>
#include <set>

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "cascade/detect/scanner.h"
#include "cascade/image/mat.h"
#include "cascade/train/feature_space.h"
#include "cascade/train/sample_integrals.h"
#include "cascade/train/stage_trainer.h"
#include "cascade/train/window_set.h"
#include "tests/core/train/toy_data.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Must;
constexpr FeatureFamily kHaar = FeatureFamily::kHaar;
constexpr FeatureFamily kLbp = FeatureFamily::kLbp;

TEST(FeatureSpace, HasAsManyFeaturesAsOpenCvCounts) {
  EXPECT_EQ(FeatureSpace(kLbp, HaarMode::kAll, {24, 24}).size(), 8464U);
  EXPECT_EQ(FeatureSpace(kHaar, HaarMode::kBasic, {24, 24}).size(), 162'336U);
  EXPECT_EQ(FeatureSpace(kHaar, HaarMode::kCore, {24, 24}).size(), 210'400U);
  EXPECT_EQ(FeatureSpace(kHaar, HaarMode::kAll, {24, 24}).size(), 261'600U);
}

TEST(FeatureSpace, FeaturesAndTheirNeighborsAreDistinctAndFitTheWindow) {
  const FeatureSpace space(kHaar, HaarMode::kAll, {11, 8});
  Random random({1});
  const std::vector<FeatureId> all = space.Sample(SIZE_MAX, random);
  const std::set<FeatureId> known(all.begin(), all.end());
  ASSERT_EQ(known.size(), space.size());
  std::vector<HaarFeature> features;
  for (const FeatureId id : all) {
    features.push_back(FeatureSpace::Haar(id));
    double on_flat = 0;
    for (const auto& [box, weight] : features.back().boxes) on_flat += weight * box.area();
    ASSERT_EQ(on_flat, 0);
    for (const FeatureId neighbor : space.Neighbors(id)) ASSERT_TRUE(known.contains(neighbor));
  }
  Must(Model::Create({.window = {11, 8}, .features = features}));
}

TEST(SampleIntegrals, AreThoseOfOpenCv) {
  const Size window = {13, 9};
  WindowSet samples(window);
  for (int i = 0; i < 70; ++i) samples.Append(test::Clutter(window, i));
  std::vector<std::byte> memory(SampleIntegrals<uint32_t>::Bytes(window, samples.size(), true));
  const SampleIntegrals<uint32_t> integrals(samples.Views(), true, memory.data());
  for (size_t i = 0; i < samples.size(); ++i) {
    cv::Mat upright;
    cv::Mat squares;
    cv::Mat tilted;
    cv::integral(AsMat(samples[i]), upright, squares, tilted);
    for (int y = 0; y <= window.height; ++y) {
      for (int x = 0; x <= window.width; ++x) {
        ASSERT_EQ(integrals.At(x, y)[i], static_cast<uint32_t>(upright.at<int>(y, x)));
        ASSERT_EQ(integrals.At(x, y, true)[i], static_cast<uint32_t>(tilted.at<int>(y, x)));
      }
    }
  }
}

// So feature values, thresholds and subsets mean the same to the trainer and to the scanner.
TEST(StageTrainer, ReportsTheRatesThatTheScannerMeasures) {
  const std::vector<TrainOptions> cases = {
      {.features = kLbp, .window = Size{15, 12}},
      {.features = kLbp, .window = Size{60, 54}, .max_depth = 2},  // Too large for 16 bits.
      {.features = kHaar, .window = Size{15, 12}, .loss = Loss::kDiscrete},
      {.features = kHaar, .haar_mode = HaarMode::kAll, .window = Size{14, 14}, .max_depth = 3}};
  for (TrainOptions settings : cases) {
    constexpr size_t kEach = 500;
    settings.positives = settings.negatives = kEach;
    settings.min_hit_rate = 0.9;
    settings.max_false_alarm_rate = 1e-9;
    settings.max_weak_count = 2;
    WindowSet samples(*settings.window);
    for (size_t i = 0; i < 2 * kEach; ++i) {
      samples.Append(test::RingCrop(*settings.window, i, i < kEach ? 0.02 : 0));
    }
    ModelSpec spec = {.window = *settings.window};
    if (settings.features == kLbp) spec.features = std::vector<LbpFeature>();
    const auto passing = [&](size_t first) {
      const auto passed = Scanner(Must(Model::Create(spec))).Accepts(samples.Views());
      return std::count(passed.begin() + first, passed.begin() + first + kEach, true);
    };
    samples.Keep(Scanner(Must(Model::Create(spec))).Accepts(samples.Views()));
    while (samples.size() < 2 * kEach) samples.Append(Image::CopyOf(samples[samples.size() - 1]));

    const std::vector<RoundReport> rounds =
        StageTrainer(settings, StageTrainer::MostBytes(settings))
            .AddStage(samples.Views(), kEach, spec);
    ASSERT_FALSE(rounds.empty());
    EXPECT_GE(rounds.back().hit_rate, 0.9);
    EXPECT_DOUBLE_EQ(rounds.back().hit_rate * kEach, passing(0));
    EXPECT_DOUBLE_EQ(rounds.back().false_alarm_rate * kEach, passing(kEach));
  }
}

}  // namespace
}  // namespace cascade
