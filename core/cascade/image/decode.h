#pragma once

#include <string_view>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/image/image.h"

namespace cascade {

// Decodes the bytes of an image file into an upright image. Grey is what cv::imread gives with
// IMREAD_GRAYSCALE. Fails with INVALID_ARGUMENT, naming the cause. Thread-safe.
CASCADE_EXPORT absl::StatusOr<Image> DecodeImage(std::string_view bytes,
                                                 PixelFormat format = PixelFormat::kGrey);

}  // namespace cascade
