#include "cascade/wire/detection.h"

#include <bit>
#include <cstring>

#include "cascade/wire/geometry.h"

namespace cascade::wire {

DetectOptions FromProto(const v1::DetectOptions& message) {
  DetectOptions options;
  if (message.has_scale_factor()) options.pyramid.scale_factor = message.scale_factor();
  options.pyramid.min_size = FromProto(message.min_size());
  options.pyramid.max_size = FromProto(message.max_size());
  if (message.has_min_neighbors()) options.min_neighbors = message.min_neighbors();
  if (message.has_min_score()) options.min_score = message.min_score();
  if (message.has_region()) options.region = FromProto(message.region());
  options.max_detections = message.max_detections();
  return options;
}

static_assert(std::endian::native == std::endian::little, "a map's floats travel as they are");

v1::MarginMap ToProto(const MarginMap& map) {
  v1::MarginMap message;
  message.set_width(map.size.width);
  message.set_height(map.size.height);
  message.set_values(map.values.data(), map.values.size() * sizeof(float));
  message.set_threshold(map.threshold);
  message.set_lowest(map.lowest);
  return message;
}

absl::StatusOr<MarginMap> FromProto(const v1::MarginMap& message) {
  const Size size{message.width(), message.height()};
  if (size.empty() || message.values().size() != size.area() * sizeof(float)) {
    return absl::DataLossError("the margin map is missing or cut off");
  }
  MarginMap map{size, std::vector<float>(size.area()), message.lowest(), message.threshold()};
  std::memcpy(map.values.data(), message.values().data(), message.values().size());
  return map;
}

}  // namespace cascade::wire
