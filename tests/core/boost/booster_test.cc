#include "cascade/boost/booster.h"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "tests/core/boost/matrix_pool.h"

namespace cascade {
namespace {

constexpr size_t kPositives = 150;
constexpr size_t kNegatives = 250;

double Label(size_t sample) { return sample < kPositives ? 1 : -1; }

int LeafOf(const BinTree& tree, const test::MatrixPool& pool, size_t sample) {
  int child = 0;
  do {
    const BinNode& node = tree.nodes[child];
    child = node.left_bins[pool.rows[node.feature][sample]] ? node.left : node.right;
  } while (child > 0);
  return -child;
}

// The leaves that Friedman, Hastie and Tibshirani give a tree, for the scores before it.
std::vector<double> TextbookLeaves(Loss loss, const BinTree& tree, const test::MatrixPool& pool,
                                   const std::vector<double>& scores) {
  struct Sums {
    double positive = 0;
    double negative = 0;
    double response = 0;
  };
  std::vector<Sums> leaves(tree.leaves.size());
  double total = 0;
  for (size_t i = 0; i < scores.size(); ++i) {
    double weight = std::exp(-Label(i) * scores[i]);
    double response = Label(i);
    if (loss == Loss::kLogit) {
      const double p = std::exp(scores[i]) / (std::exp(scores[i]) + std::exp(-scores[i]));
      weight = p * (1 - p);
      response = std::clamp(((Label(i) + 1) / 2 - p) / weight, -4.0, 4.0);
    }
    Sums& leaf = leaves[LeafOf(tree, pool, i)];
    (Label(i) > 0 ? leaf.positive : leaf.negative) += weight;
    leaf.response += weight * response;
    total += weight;
  }
  double error = 0;
  for (const Sums& leaf : leaves) error += std::min(leaf.positive, leaf.negative) / total;
  const auto half_log = [](double a, double b) { return std::log((a + 1e-4) / (b + 1e-4)) / 2; };
  std::vector<double> values;
  for (const auto& [positive, negative, response] : leaves) {
    const double mean = response / (positive + negative);
    if (loss == Loss::kDiscrete) values.push_back((mean > 0 ? 1 : -1) * half_log(1 - error, error));
    if (loss == Loss::kReal) values.push_back(half_log(positive / total, negative / total));
    if (loss == Loss::kLogit) values.push_back(mean / 2);
    if (loss == Loss::kGentle) values.push_back(mean);
  }
  return values;
}

class EachLoss : public testing::TestWithParam<Loss> {};
INSTANTIATE_TEST_SUITE_P(Booster, EachLoss,
                         testing::Values(Loss::kDiscrete, Loss::kReal, Loss::kLogit,
                                         Loss::kGentle));

TEST_P(EachLoss, FollowsItsFormulaAndLearns) {
  for (const int depth : {1, 3}) {
    Random random({1});
    test::MatrixPool pool = test::NoisyPool(40, kPositives, kNegatives, random);
    Booster booster(pool, kPositives, kNegatives,
                    {.loss = GetParam(), .max_depth = depth, .positive_share = std::nullopt});
    std::vector<double> scores(kPositives + kNegatives);
    for (int round = 0; round < 24 / depth; ++round) {
      const BinTree tree = booster.AddTree().value();
      ASSERT_EQ(tree.leaves.size(), tree.nodes.size() + 1);
      EXPECT_LT(tree.nodes.size(), 1U << depth);
      const std::vector<double> expected = TextbookLeaves(GetParam(), tree, pool, scores);
      for (size_t leaf = 0; leaf < expected.size(); ++leaf) {
        ASSERT_NEAR(tree.leaves[leaf], expected[leaf], 1e-3) << "round " << round;
      }
      for (size_t i = 0; i < scores.size(); ++i) scores[i] += tree.leaves[LeafOf(tree, pool, i)];
      ASSERT_TRUE(std::ranges::equal(scores, booster.scores()));
    }
    int wrong = 0;
    for (size_t i = 0; i < scores.size(); ++i) wrong += Label(i) * scores[i] <= 0;
    EXPECT_LT(wrong, 12);
  }
}

TEST_P(EachLoss, StaysFiniteOnSeparableSamples) {
  test::MatrixPool pool;
  std::fill_n(pool.rows.emplace_back(kPositives + kNegatives).begin(), kPositives, 9);
  Booster booster(pool, kPositives, kNegatives, {.loss = GetParam()});
  for (int round = 0; round < 300; ++round) ASSERT_TRUE(booster.AddTree());
  for (size_t i = 0; i < kPositives + kNegatives; ++i) {
    ASSERT_TRUE(std::isfinite(booster.scores()[i]));
    ASSERT_GT(Label(i) * booster.scores()[i], 10);
  }
}

TEST(Booster, BalancesClassesAndShrinksLeaves) {
  // The upper bin has every positive and half of the negatives.
  test::MatrixPool pool;
  std::fill_n(pool.rows.emplace_back(kPositives + kNegatives).begin(), kPositives + 125, 9);
  const BinTree tree = Booster(pool, kPositives, kNegatives, {.shrinkage = 0.5}).AddTree().value();
  EXPECT_NEAR(tree.leaves[0], -0.5, 1e-5);
  EXPECT_NEAR(tree.leaves[1], 0.5 * (1 - 0.5) / (1 + 0.5), 1e-5);
}

}  // namespace
}  // namespace cascade
