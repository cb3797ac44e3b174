#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/image/image.h"

// OpenCV's .vec files of grey samples. They store how many pixels a sample has, but not its shape.
// Errors are INVALID_ARGUMENT.
namespace cascade {

struct VecInfo {
  int count = 0;     // The whole samples that the file holds; at least one.
  int declared = 0;  // What its header says. Merging tools often leave this wrong.
  Size size;         // The area is exact. The shape is the one in which the rows line up best.
};

CASCADE_EXPORT absl::StatusOr<VecInfo> InspectVec(std::string_view bytes);

// Every sample, as an image of `size`, whose area must be the file's.
CASCADE_EXPORT absl::StatusOr<std::vector<Image>> ReadVec(std::string_view bytes, Size size);

// `samples` are grey and of one size.
CASCADE_EXPORT std::string WriteVec(std::span<const ImageView> samples);

}  // namespace cascade
