#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "cascade/base/export.h"
#include "cascade/image/image.h"

namespace cascade {

struct Colour {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
};

// Bright colours that are easy to tell apart, starting with green. They repeat after six.
CASCADE_EXPORT Colour PaletteColour(size_t index);

struct LabelledBox {
  Box box;
  std::string caption;  // May be empty. The font has ASCII only; other characters show as "?".
  Colour colour = PaletteColour(0);
};

// Draws the boxes on an RGB image, with lines and text in proportion to it. Give the most important
// first: a caption is left out where it would cover an earlier one.
CASCADE_EXPORT void DrawBoxes(std::span<const LabelledBox> boxes, Image& image);

}  // namespace cascade
