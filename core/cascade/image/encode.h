#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/image/image.h"

// Each gives the bytes of a file, for an image of any pixel format. Thread-safe.
namespace cascade {

CASCADE_EXPORT absl::StatusOr<std::string> EncodePng(ImageView image);

// `quality` is from 1 to 100.
CASCADE_EXPORT absl::StatusOr<std::string> EncodeJpeg(ImageView image, int quality = 92);

}  // namespace cascade
