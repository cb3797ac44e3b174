#include "cascade/eval/figures.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace cascade {
namespace {

double Ratio(int64_t part, int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// Derives the rates of a point from its counts.
OperatingPoint WithRates(OperatingPoint point, int64_t objects, int64_t images) {
  const int64_t kept = point.correct + point.false_alarms;
  point.precision = Ratio(point.correct, kept);
  point.recall = Ratio(point.correct, objects);
  point.f1 = Ratio(2 * point.correct, kept + objects);
  point.false_alarms_per_image = Ratio(point.false_alarms, images);
  return point;
}

// The points of the curve that are not on the way straight down between two others.
std::vector<OperatingPoint> Corners(std::span<const JudgedScore> sorted, int64_t objects,
                                    int64_t images) {
  std::vector<OperatingPoint> corners;
  OperatingPoint point;
  for (size_t i = 0; i < sorted.size(); ++i) {
    ++(sorted[i].correct ? point.correct : point.false_alarms);
    if (i + 1 < sorted.size() && sorted[i + 1].score == sorted[i].score) continue;
    point.threshold = sorted[i].score;
    if (corners.size() >= 2 && corners[corners.size() - 2].correct == point.correct) {
      corners.pop_back();
    }
    corners.push_back(WithRates(point, objects, images));
  }
  return corners;
}

double AveragePrecision(std::span<const OperatingPoint> curve, int64_t objects) {
  double sum = 0;
  double best = 0;
  for (size_t i = curve.size(); i-- > 0;) {
    best = std::max(best, curve[i].precision);
    sum += best * Ratio(curve[i].correct - (i > 0 ? curve[i - 1].correct : 0), objects);
  }
  return sum;
}

// A threshold in the middle of the gap survives rounding, and suits new photos best.
OperatingPoint CentredInGap(OperatingPoint point, std::span<const JudgedScore> sorted) {
  const auto kept = static_cast<size_t>(point.correct + point.false_alarms);
  if (kept == sorted.size()) return point;
  const float middle = std::midpoint(point.threshold, sorted[kept].score);
  if (middle > sorted[kept].score) point.threshold = middle;
  return point;
}

std::vector<OperatingPoint> Thinned(std::vector<OperatingPoint> curve) {
  if (curve.size() <= kMaxCurvePoints) return curve;
  std::vector<OperatingPoint> thinned(kMaxCurvePoints);
  for (size_t i = 0; i < thinned.size(); ++i) {
    thinned[i] = curve[i * (curve.size() - 1) / (thinned.size() - 1)];
  }
  return thinned;
}

}  // namespace

EvalFigures ComputeFigures(std::vector<JudgedScore> judged, int64_t objects, int64_t images) {
  std::ranges::sort(judged, std::greater{}, &JudgedScore::score);
  std::vector<OperatingPoint> curve = Corners(judged, objects, images);
  EvalFigures figures{.images = images, .objects = objects};
  if (curve.empty()) return figures;

  figures.all = curve.back();
  figures.average_precision = AveragePrecision(curve, objects);
  for (const OperatingPoint& point : curve) {
    figures.equal_error_recall =
        std::max(figures.equal_error_recall, std::min(point.precision, point.recall));
  }
  if (figures.all.correct > 0) {
    figures.best_f1 = CentredInGap(std::ranges::max(curve, {}, &OperatingPoint::f1), judged);
  }
  figures.curve = Thinned(std::move(curve));
  return figures;
}

OperatingPoint PointAt(float threshold, std::span<const JudgedScore> judged, int64_t objects,
                       int64_t images) {
  OperatingPoint point{.threshold = threshold};
  for (const JudgedScore& one : judged) {
    if (one.score >= threshold) ++(one.correct ? point.correct : point.false_alarms);
  }
  return WithRates(point, objects, images);
}

}  // namespace cascade
