#include "cascade/boost/split.h"

#include <algorithm>
#include <array>
#include <functional>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cascade/boost/sampling.h"
#include "cascade/boost/search.h"
#include "cascade/boost/smoothing.h"
#include "tests/core/boost/matrix_pool.h"

namespace cascade {
namespace {

constexpr std::array kCriteria = {Criterion::kSquaredError, Criterion::kMisclassification};

// The weighted error, from its definition, when each side predicts its best constant.
double Error(const std::vector<uint8_t>& bins, const WeightedSamples& samples, Criterion criterion,
             const std::function<bool(int)>& goes_left) {
  std::array<double, 2> positive{};
  std::array<double, 2> weight{};
  for (size_t i = 0; i < samples.size(); ++i) {
    weight[goes_left(bins[i])] += samples.moments[i].weight;
    positive[goes_left(bins[i])] += std::max(samples.moments[i].sum, 0);
  }
  double error = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const double mean = 2 * positive[goes_left(bins[i])] / weight[goes_left(bins[i])] - 1;
    const double label = samples.moments[i].sum > 0 ? 1 : -1;
    error += samples.moments[i].weight * (criterion == Criterion::kSquaredError
                                              ? (label - mean) * (label - mean)
                                              : (mean > 0) != (label > 0));
  }
  return error;
}

Histogram HistogramOf(const std::vector<uint8_t>& bins, const WeightedSamples& samples) {
  Histogram histogram;
  const uint8_t* row = bins.data();
  BuildHistograms({&row, 1}, samples, &histogram);
  return histogram;
}

TEST(FindSplit, MatchesBruteForceOverFeaturesAndThresholds) {
  for (uint64_t seed = 0; seed < 6; ++seed) {
    Random random({seed});
    test::MatrixPool pool = test::NoisyPool(23, 70, 90, random);
    const WeightedSamples samples = test::RandomWeights(70, 90, random);
    const Criterion criterion = kCriteria[seed % 2];
    double least = HUGE_VAL;
    for (const auto& row : pool.rows) {
      for (int cut = 0; cut < kBins; ++cut) {
        least = std::min(least, Error(row, samples, criterion, [&](int bin) { return bin < cut; }));
      }
    }
    const auto found = FindSplit(pool, pool.Draw(), samples, criterion, {}, random);
    ASSERT_TRUE(found);
    EXPECT_NEAR(Error(pool.rows[found->feature], samples, criterion,
                      [&](int bin) { return found->split.left_bins[bin]; }),
                least, least * 1e-9);
  }
}

TEST(BestSplit, MatchesBruteForceOverSubsetsOfCategories) {
  constexpr int kCategories = 9;
  for (uint64_t seed = 0; seed < 10; ++seed) {
    Random random({seed});
    const WeightedSamples samples = test::RandomWeights(60, 60, random);
    std::vector<uint8_t> codes(samples.size());
    for (uint8_t& code : codes) code = 31 * random.Below(kCategories);
    const Criterion criterion = kCriteria[seed % 2];
    double least = HUGE_VAL;
    for (int subset = 0; subset < 1 << kCategories; ++subset) {
      const auto goes_left = [&](int code) { return (subset >> code / 31 & 1) != 0; };
      least = std::min(least, Error(codes, samples, criterion, goes_left));
    }
    const Split split = BestSplit(HistogramOf(codes, samples), BinKind::kCategorical, criterion);
    EXPECT_NEAR(Error(codes, samples, criterion, [&](int code) { return split.left_bins[code]; }),
                least, least * 1e-9);
  }
}

TEST(QuickFit, IsExactForThresholdsAndCloseForSubsets) {
  Random random({1});
  const WeightedSamples samples = test::RandomWeights(900, 1100, random);
  for (const auto& row : test::NoisyPool(20, 900, 1100, random).rows) {
    const Histogram histogram = HistogramOf(row, samples);
    for (const Criterion criterion : kCriteria) {
      const auto share = [&](BinKind kind) {
        return QuickFit(histogram, samples.Total(), kind, criterion) /
               (BestSplit(histogram, kind, criterion).gain + Fit(samples.Total(), criterion));
      };
      EXPECT_NEAR(share(BinKind::kOrdered), 1, 1e-6);
      EXPECT_THAT(share(BinKind::kCategorical),
                  testing::AllOf(testing::Gt(0.96), testing::Lt(1 + 1e-6)));
    }
  }
}

TEST(FindSplit, FindsNothingInConstantFeatures) {
  Random random({1});
  test::MatrixPool pool;
  pool.rows.assign(3, std::vector<uint8_t>(20, 7));
  EXPECT_FALSE(FindSplit(pool, pool.Draw(), test::RandomWeights(10, 10, random),
                         Criterion::kSquaredError, {}, random));
}

TEST(FindSplit, ClimbsToAFeatureThatWasNotOffered) {
  struct Ladder : test::MatrixPool {
    std::vector<FeatureId> Neighbors(FeatureId feature) const override {
      return {std::min<FeatureId>(feature + 1, rows.size() - 1)};
    }
  } pool;
  // Feature f picks out 10 * (f + 1) of the 100 positives.
  for (int feature = 0; feature < 10; ++feature) {
    std::fill_n(pool.rows.emplace_back(200).begin(), 10 * (feature + 1), 1);
  }
  Random random({1});
  const WeightedSamples samples = test::RandomWeights(100, 100, random);
  const std::vector<FeatureId> offered = {0, 1};
  const auto find = [&](size_t climbers) {
    return FindSplit(pool, offered, samples, kCriteria[0], {.climbers = climbers}, random)->feature;
  };
  EXPECT_EQ(find(0), 1U);
  EXPECT_EQ(find(1), 9U);
}

TEST(SmoothedOrder, PlacesAnUnseenCodeWhereTheNeighborsHaveIt) {
  struct Pair : test::MatrixPool {
    std::vector<FeatureId> Neighbors(FeatureId feature) const override { return {1 - feature}; }
  } pool;
  // Two positives and two negatives. Only the neighbour shows the codes 0x0f and 0xf0.
  pool.rows = {{0xff, 0xff, 0x00, 0x00}, {0xff, 0x0f, 0xf0, 0x00}};
  const WeightedSamples samples = {{0, 1, 2, 3}, {{99, 99}, {99, 99}, {99, -99}, {99, -99}}};
  const Histogram histogram = HistogramOf(pool.rows[0], samples);
  const Split split =
      BestPrefixSplit(histogram, SmoothedOrder(pool, 0, histogram, samples), kCriteria[0]);
  for (const int code : {0x00, 0xf0, 0x01}) EXPECT_TRUE(split.left_bins[code]) << code;
  for (const int code : {0xff, 0x0f, 0xfe}) EXPECT_FALSE(split.left_bins[code]) << code;
}

TEST(TrimLightest, KeepsTheFewestSamplesThatHoldTheShare) {
  Random random({1});
  const WeightedSamples samples = test::RandomWeights(300, 300, random);
  for (const double share : {0.01, 0.5, 0.95}) {
    const WeightedSamples kept = TrimLightest(samples, share);
    const int32_t lightest = std::ranges::min(kept.moments, {}, &Moments::weight).weight;
    double at_least = 0;
    double above = 0;
    for (const Moments sample : samples.moments) {
      at_least += sample.weight >= lightest ? sample.weight : 0;
      above += sample.weight > lightest ? sample.weight : 0;
    }
    EXPECT_EQ(kept.Total().weight, at_least);
    EXPECT_GE(at_least, share * samples.Total().weight);
    EXPECT_LT(above, share * samples.Total().weight);
  }
}

TEST(Thin, KeepsTheTotalsWithFarFewerSamples) {
  Random random({1});
  const WeightedSamples samples = test::RandomWeights(1000, 3000, random);
  const WeightedSamples few = Thin(samples, 400, random);
  EXPECT_NEAR(few.size(), 400, 20);
  const double tolerance = samples.Total().weight / 200.0;
  EXPECT_NEAR(few.Total().weight, samples.Total().weight, tolerance);
  EXPECT_NEAR(few.Total().sum, samples.Total().sum, tolerance);
}

}  // namespace
}  // namespace cascade
