#pragma once

#include <string_view>

#include "cascade/image/image.h"

// EXIF orientation: a code from 1 (upright) to 8. Any other value counts as 1.
namespace cascade {

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

// The code in a block of EXIF data, with or without kExifPrefix; 1 if it has none.
int ReadExifOrientation(std::string_view exif);

Size UprightSize(Size stored, int orientation);

Image TurnUpright(Image stored, int orientation);

}  // namespace cascade
