#pragma once

#include <cstdint>
#include <vector>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/image/image.h"
#include "cascade/train/options.h"

// Makes training samples out of grey pictures.
namespace cascade {

// `box`, which lies inside the picture, averaged down or stretched to `size`.
CASCADE_EXPORT Image CutSample(ImageView picture, const Box& box, Size size);

// A part of the picture at a seeded place and scale.
CASCADE_EXPORT Image RandomPatch(ImageView picture, Size size, uint64_t seed);

// Paints a flat picture as a camera might see it. Immutable and thread-safe.
class CASCADE_EXPORT Distorter {
 public:
  // `distortion` is valid.
  Distorter(ImageView picture, const Distortion& distortion);

  // Paints the picture at a seeded angle and in a seeded light, about as large as fits `box`, which
  // lies inside the canvas.
  void Paint(Image& canvas, const Box& box, uint64_t seed) const;

 private:
  struct Layer {
    Image grey;
    Image opacity;
  };

  Distortion distortion_;
  std::vector<Layer> layers_;  // The picture, then halved again and again.
};

}  // namespace cascade
