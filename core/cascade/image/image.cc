#include "cascade/image/image.h"

#include <algorithm>

namespace cascade {

Image::Image(Size size, PixelFormat format)
    : size_(size),
      format_(format),
      pixels_(std::make_unique_for_overwrite<uint8_t[]>(stride() * size.height)) {}

Image Image::CopyOf(ImageView source) {
  Image copy(source.size(), source.format);
  for (int y = 0; y < source.height; ++y) std::copy_n(source.row(y), copy.stride(), copy.row(y));
  return copy;
}

}  // namespace cascade
