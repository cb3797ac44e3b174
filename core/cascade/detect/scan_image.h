#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cascade/base/geometry.h"
#include "cascade/image/image.h"

namespace cascade {

// An image as kernels read it: planes of luma and chroma, each also halved again and again, so that
// any scale is at most a factor of two from one that is stored. Immutable.
class ScanImage {
 public:
  enum Plane { kLuma, kCr, kCb };

  struct Needs {
    bool octaves = false;  // Without them there is only luma().
    bool colour = false;
  };

  // Borrows a grey image, which must then outlive it.
  ScanImage(ImageView image, Needs needs);
  ScanImage(Image&& image, Needs needs);

  ImageView luma() const { return luma_; }
  // False if colour was not needed, or the image has next to none.
  bool has_colour() const { return !halves_[kCr].empty(); }
  size_t bytes() const;

  // The stored copy of a plane that is best for `scale`, and its pixels to one of that scale.
  struct Octave {
    ImageView pixels;
    double scale = 1;
  };
  Octave Nearest(Plane plane, double scale) const;

  // Writes `region` of the plane at 1 / `scale` of the image's size. The region may reach beyond
  // the image, whose border goes on for ever. Without colour, chroma is neutral.
  void Resample(Plane plane, double scale, const Box& region, uint8_t* out, size_t stride) const;

 private:
  Image owned_;
  ImageView luma_;
  std::array<std::vector<Image>, 3> halves_;  // From half the size down. Chroma starts there.
};

}  // namespace cascade
