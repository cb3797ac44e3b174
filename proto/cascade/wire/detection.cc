#include "cascade/wire/detection.h"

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

}  // namespace cascade::wire
