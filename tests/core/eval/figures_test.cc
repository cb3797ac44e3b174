#include "cascade/eval/figures.h"

#include <algorithm>
#include <random>

#include <gmock/gmock.h>

#include "cascade/eval/match.h"

namespace cascade {
namespace {

using testing::ElementsAre;

TEST(Figures, MatchAWorkedExample) {
  const EvalFigures figures =
      ComputeFigures({{5, false}, {9, true}, {8, false}, {7, true}, {6, true}, {4, false}}, 4, 2);
  EXPECT_DOUBLE_EQ(figures.average_precision, (1 + 0.75 + 0.75) / 4);
  EXPECT_DOUBLE_EQ(figures.equal_error_recall, 0.75);
  EXPECT_EQ(figures.best_f1, (OperatingPoint{5.5, 3, 1, 0.75, 0.75, 0.75, 0.5}));
  EXPECT_EQ(figures.all, (OperatingPoint{4, 3, 3, 0.5, 0.75, 0.6, 1.5}));
}

TEST(Figures, HaveNoBestThresholdWithoutACorrectDetection) {
  EXPECT_EQ(ComputeFigures({}, 3, 1), (EvalFigures{.images = 1, .objects = 3}));
  const EvalFigures figures = ComputeFigures({{1, false}}, 3, 1);
  EXPECT_EQ(figures.average_precision, 0);
  EXPECT_FALSE(figures.best_f1);
}

// The definitions, tried at every score.
EvalFigures BruteForce(const std::vector<JudgedScore>& judged, int objects) {
  EvalFigures figures{.best_f1 = OperatingPoint()};
  for (const JudgedScore& one : judged) {
    const OperatingPoint point = PointAt(one.score, judged, objects, 1);
    figures.equal_error_recall =
        std::max(figures.equal_error_recall, std::min(point.precision, point.recall));
    if (point.f1 > figures.best_f1->f1) figures.best_f1 = point;
    double best = 0;
    for (const JudgedScore& lower : judged) {
      if (lower.score > one.score) continue;
      best = std::max(best, PointAt(lower.score, judged, objects, 1).precision);
    }
    if (one.correct) figures.average_precision += best / objects;
  }
  return figures;
}

TEST(Figures, FollowTheirDefinitionsWhateverTheTies) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<JudgedScore> judged = {{2, true}};
    const unsigned levels = 1 + random() % 30;
    for (int i = random() % 40; i > 0; --i) {
      judged.push_back({static_cast<float>(random() % levels), random() % 3 == 0});
    }
    const int objects = std::ranges::count_if(judged, &JudgedScore::correct) + random() % 4;
    const EvalFigures figures = ComputeFigures(judged, objects, 1);
    const EvalFigures expected = BruteForce(judged, objects);
    ASSERT_NEAR(figures.average_precision, expected.average_precision, 1e-12);
    ASSERT_EQ(figures.equal_error_recall, expected.equal_error_recall);
    ASSERT_EQ(figures.best_f1->f1, expected.best_f1->f1);
    ASSERT_EQ(PointAt(figures.best_f1->threshold, judged, objects, 1), figures.best_f1);
  }
}

TEST(Figures, ThinALongCurveButKeepItsEnds) {
  std::vector<JudgedScore> judged(5000);
  for (int i = 0; i < 5000; ++i) judged[i] = {static_cast<float>(-i), i % 2 == 0};
  const EvalFigures figures = ComputeFigures(judged, 2500, 1);
  ASSERT_EQ(figures.curve.size(), kMaxCurvePoints);
  EXPECT_EQ(figures.curve.front().correct, 1);
  EXPECT_EQ(figures.curve.back(), figures.all);
}

bool Matches(MatchRule rule, const Box& found) {
  return MatchDistance(found, {100, 100, 100, 40}, {rule}).has_value();
}

TEST(Match, EachRuleEndsWhereItSays) {
  EXPECT_TRUE(Matches(MatchRule::kIou, {100, 100, 50, 40}));
  EXPECT_FALSE(Matches(MatchRule::kIou, {100, 100, 49, 40}));

  EXPECT_TRUE(Matches(MatchRule::kCentre, {149, 100, 100, 40}));
  EXPECT_FALSE(Matches(MatchRule::kCentre, {150, 100, 100, 40}));
  EXPECT_FALSE(Matches(MatchRule::kCentre, {100, 120, 100, 40}));
  EXPECT_TRUE(Matches(MatchRule::kCentre, {76, 100, 148, 40}));
  EXPECT_FALSE(Matches(MatchRule::kCentre, {75, 100, 150, 40}));

  EXPECT_TRUE(Matches(MatchRule::kUiuc, {125, 100, 100, 40}));
  EXPECT_FALSE(Matches(MatchRule::kUiuc, {126, 100, 100, 40}));
  EXPECT_TRUE(Matches(MatchRule::kUiuc, {100, 110, 100, 40}));
  EXPECT_FALSE(Matches(MatchRule::kUiuc, {100, 111, 100, 40}));
  EXPECT_FALSE(Matches(MatchRule::kUiuc, {87, 100, 126, 40}));
}

TEST(Match, AnObjectIsFoundOnceAndIgnoredRegionsCountForNothing) {
  const std::vector<Object> objects = {{{0, 0, 20, 20}},
                                       {{4, 0, 20, 20}},
                                       {.box = {100, 0, 50, 50}, .ignored = true},
                                       {{110, 10, 20, 20}}};
  const std::vector<Detection> found = {{{3, 0, 20, 20}},    {{3, 0, 20, 20}},
                                        {{3, 0, 20, 20}},    {{110, 10, 20, 20}},
                                        {{140, 10, 20, 20}}, {{141, 10, 20, 20}}};
  EXPECT_THAT(
      MatchDetections(found, objects),
      ElementsAre(Match{Match::kCorrect, 1}, Match{Match::kCorrect, 0}, Match{Match::kFalseAlarm},
                  Match{Match::kCorrect, 3}, Match{Match::kIgnored}, Match{Match::kFalseAlarm}));
}

}  // namespace
}  // namespace cascade
