#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cascade/base/export.h"

namespace cascade {

// A detection that counts: it found an object, or it is a false alarm.
struct JudgedScore {
  float score = 0;
  bool correct = false;
};

// What comes of keeping the detections that score `threshold` or more.
struct OperatingPoint {
  float threshold = 0;
  int64_t correct = 0;
  int64_t false_alarms = 0;
  double precision = 0;  // 0 if nothing is kept.
  double recall = 0;
  double f1 = 0;
  double false_alarms_per_image = 0;

  bool operator==(const OperatingPoint&) const = default;
};

inline constexpr int kMaxCurvePoints = 400;

// How well a model finds the objects of some photos. Detections with equal scores are kept or
// dropped together, so their order cannot flatter a figure.
struct EvalFigures {
  int64_t images = 0;
  int64_t objects = 0;
  // The mean over all objects of the best precision at that object's recall or a higher one.
  double average_precision = 0;
  // The highest value that recall and precision both reach at one threshold.
  double equal_error_recall = 0;
  OperatingPoint all;  // With every detection kept.
  // Its threshold lies halfway between the last score kept and the first one dropped. Unset if no
  // detection is correct.
  std::optional<OperatingPoint> best_f1;
  // By falling threshold: where recall rises, just before it does, and the end. A longer curve is
  // thinned to kMaxCurvePoints; the figures come from the whole one.
  std::vector<OperatingPoint> curve;

  bool operator==(const EvalFigures&) const = default;
};

// `judged` is in any order, and comes from `images` photos that hold `objects` objects.
CASCADE_EXPORT EvalFigures ComputeFigures(std::vector<JudgedScore> judged, int64_t objects,
                                          int64_t images);

CASCADE_EXPORT OperatingPoint PointAt(float threshold, std::span<const JudgedScore> judged,
                                      int64_t objects, int64_t images);

}  // namespace cascade
