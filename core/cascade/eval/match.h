#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/dataset/dataset.h"
#include "cascade/detect/detect.h"

namespace cascade {

enum class MatchRule {
  // The intersection is at least `min_iou` of the union.
  kIou,
  // The patch detector's: the centres lie less than half the object's size apart, and each side is
  // within a factor of 1.5.
  kCentre,
  // The UIUC car set's: centre and width lie in an ellipsoid whose half axes are 25% (across), 10%
  // (up and down) and 25% (width) of the object's width.
  kUiuc,
};

struct MatchOptions {
  MatchRule rule = MatchRule::kIou;
  double min_iou = 0.5;
};

// How far `found` is from `object` by the rule's own measure; nothing if they do not match.
CASCADE_EXPORT std::optional<double> MatchDistance(const Box& found, const Box& object,
                                                   const MatchOptions& options);

struct Match {
  enum Kind { kCorrect, kFalseAlarm, kIgnored };

  Kind kind = kFalseAlarm;
  int object = -1;  // For a correct detection, an index into the objects.

  bool operator==(const Match&) const = default;
};

// One Match for each of an image's detections, which come by falling score as Detect gives them.
// Each claims the nearest matching object that is still free. One that finds none is ignored if at
// least half of it lies in one ignored region, and else is a false alarm.
CASCADE_EXPORT std::vector<Match> MatchDetections(std::span<const Detection> detections,
                                                  std::span<const Object> objects,
                                                  const MatchOptions& options = {});

}  // namespace cascade
