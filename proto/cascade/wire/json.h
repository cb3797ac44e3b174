#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>

#include "cascade/v1/detection.pb.h"

// The JSON that cascadectl prints and the HTTP port answers, each on one line.
namespace cascade::wire {

// In protobuf's mapping, with the fields' own names and with those that hold their default.
std::string MessageJson(const google::protobuf::Message& message);

// {"image": PATH, "width": W, "height": H, "detections": [...]}, with "image" only if it is given,
// and "margin_maps" only if there are some.
std::string DetectionsJson(const v1::DetectResponse& response,
                           std::optional<std::string_view> image = {});

// {"image": PATH, "error": TEXT} or, without an image, {"error": TEXT, "code": "NOT_FOUND"}.
std::string ErrorJson(const absl::Status& status, std::optional<std::string_view> image = {});

}  // namespace cascade::wire
