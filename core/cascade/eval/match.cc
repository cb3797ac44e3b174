#include "cascade/eval/match.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace cascade {
namespace {

struct Offset {
  double x;
  double y;
};

Offset BetweenCentres(const Box& a, const Box& b) {
  return {(a.x + a.width / 2.0) - (b.x + b.width / 2.0),
          (a.y + a.height / 2.0) - (b.y + b.height / 2.0)};
}

std::optional<double> IouDistance(const Box& found, const Box& object, double min_iou) {
  const double iou = Iou(found, object);
  return iou >= min_iou ? std::optional(1 - iou) : std::nullopt;
}

std::optional<double> CentreDistance(const Box& found, const Box& object) {
  const auto similar = [](int64_t a, int64_t b) { return 2 * a < 3 * b && 2 * b < 3 * a; };
  if (!similar(found.width, object.width) || !similar(found.height, object.height)) return {};
  const auto [x, y] = BetweenCentres(found, object);
  const double distance = std::hypot(x / object.width, y / object.height);
  return distance < 0.5 ? std::optional(distance) : std::nullopt;
}

std::optional<double> UiucDistance(const Box& found, const Box& object) {
  const auto [x, y] = BetweenCentres(found, object);
  const double wider = found.width - object.width;
  const double distance = std::sqrt(16 * x * x + 100 * y * y + 16 * wider * wider) / object.width;
  return distance <= 1 ? std::optional(distance) : std::nullopt;
}

bool MostlyIgnored(const Box& found, std::span<const Object> objects) {
  return std::ranges::any_of(objects, [&](const Object& region) {
    return region.ignored && 2 * Intersection(found, region.box).area() >= found.area();
  });
}

}  // namespace

std::optional<double> MatchDistance(const Box& found, const Box& object,
                                    const MatchOptions& options) {
  if (found.empty() || object.empty()) return {};
  switch (options.rule) {
    case MatchRule::kIou:
      return IouDistance(found, object, options.min_iou);
    case MatchRule::kCentre:
      return CentreDistance(found, object);
    case MatchRule::kUiuc:
      return UiucDistance(found, object);
  }
  return {};
}

std::vector<Match> MatchDetections(std::span<const Detection> detections,
                                   std::span<const Object> objects, const MatchOptions& options) {
  std::vector<int> unclaimed;
  for (int i = 0; i < std::ssize(objects); ++i) {
    if (!objects[i].ignored) unclaimed.push_back(i);
  }
  std::vector<Match> matches;
  matches.reserve(detections.size());
  for (const Detection& detection : detections) {
    // Equal distances go by position, so that the order of the labels does not matter.
    std::optional<std::tuple<double, Box, int>> nearest;
    for (const int i : unclaimed) {
      const auto distance = MatchDistance(detection.box, objects[i].box, options);
      if (!distance) continue;
      const std::tuple candidate(*distance, objects[i].box, i);
      if (!nearest || candidate < *nearest) nearest = candidate;
    }
    if (nearest) {
      matches.push_back({Match::kCorrect, std::get<int>(*nearest)});
      std::erase(unclaimed, matches.back().object);
    } else {
      matches.push_back(
          {MostlyIgnored(detection.box, objects) ? Match::kIgnored : Match::kFalseAlarm});
    }
  }
  return matches;
}

}  // namespace cascade
