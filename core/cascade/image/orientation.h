#pragma once

#include <string_view>

#include "cascade/image/image.h"

// EXIF orientation: a code from 1 (upright) to 8. Any other value counts as 1.
namespace cascade {

inline constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

// The code in a block of EXIF data, with or without kExifPrefix; 1 if it has none.
int ReadExifOrientation(std::string_view exif);

// The steps that turn a stored image upright, in order.
struct Turn {
  bool transpose = false;
  bool mirror_x = false;  // Left becomes right.
  bool mirror_y = false;
};

Turn TurnOf(int orientation);

Size UprightSize(Size stored, int orientation);

Image TurnUpright(Image stored, int orientation);

}  // namespace cascade
