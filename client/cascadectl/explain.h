#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

#include "cascade/v1/detection.pb.h"
#include "cascadectl/detect_output.h"

// `detect --explain`.
namespace cascade::cli {

// A request for several models is wrong usage.
absl::Status AskForMarginMap(v1::DetectRequest& request);

// Where in `folder` to put each image's panels. No two are the same, and none is one of the images.
std::vector<std::filesystem::path> PlanPanels(std::vector<InputImage> images,
                                              const std::filesystem::path& folder);

// Writes the four panels of an encoded image to `target`. Thread-safe.
absl::Status Explain(std::string_view encoded, const v1::DetectResponse& response,
                     const std::filesystem::path& target);

}  // namespace cascade::cli
