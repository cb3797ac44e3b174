#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/v1/detection.pb.h"
#include "cascadectl/command.h"

namespace cascade::cli {

// What to look for, where and how: the arguments that `detect` and `bench` share.
struct DetectFlags {
  std::string models;
  std::vector<std::filesystem::path> images;
  std::optional<double> scale_factor;
  std::optional<int> min_neighbors;
  Size min_size;
  Size max_size;
  std::optional<float> min_score;
  std::optional<Box> region;
  int max_detections = 0;
  int parallel = 8;

  void AddTo(Command& command);
  // Only those that say which windows to scan and how to merge them.
  void AddScanFlagsTo(Command& command);

  // The request, but for its image.
  absl::StatusOr<v1::DetectRequest> ToRequest() const;
};

}  // namespace cascade::cli
