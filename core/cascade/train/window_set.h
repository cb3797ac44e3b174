#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "cascade/base/geometry.h"
#include "cascade/image/image.h"

namespace cascade {

// Grey pictures of one size, one after the other in memory.
class WindowSet {
 public:
  // The pictures start black.
  explicit WindowSet(Size window, size_t count = 0) : window_(window), pixels_(count * area()) {}

  Size window() const { return window_; }
  size_t size() const { return pixels_.size() / area(); }
  size_t bytes() const { return pixels_.size(); }

  // Valid until the set's size changes.
  ImageView operator[](size_t index) const {
    return {&pixels_[index * area()], window_.width, window_.height,
            static_cast<size_t>(window_.width)};
  }
  std::vector<ImageView> Views() const {
    std::vector<ImageView> views(size());
    for (size_t i = 0; i < views.size(); ++i) views[i] = (*this)[i];
    return views;
  }

  // Threads may set different pictures at once.
  void Set(size_t index, ImageView picture) {
    for (int y = 0; y < window_.height; ++y) {
      std::memmove(&pixels_[index * area() + y * window_.width], picture.row(y), window_.width);
    }
  }
  void Append(ImageView picture) {
    pixels_.resize(pixels_.size() + area());
    Set(size() - 1, picture);
  }
  // Drops the pictures whose entry is false.
  void Keep(const std::vector<bool>& keep) {
    size_t kept = 0;
    for (size_t i = 0; i < keep.size(); ++i) {
      if (keep[i]) Set(kept++, (*this)[i]);
    }
    pixels_.resize(kept * area());
  }

 private:
  size_t area() const { return window_.area(); }

  Size window_;
  std::vector<uint8_t> pixels_;
};

}  // namespace cascade
