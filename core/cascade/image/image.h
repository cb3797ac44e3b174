#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"

namespace cascade {

// Eight bits a channel, interleaved.
enum class PixelFormat { kGrey, kRgb, kBgr };

constexpr int ChannelCount(PixelFormat format) { return format == PixelFormat::kGrey ? 1 : 3; }

// Pixels that someone else owns, and who keeps them alive.
struct ImageView {
  const uint8_t* pixels = nullptr;
  int width = 0;
  int height = 0;
  size_t stride = 0;  // Bytes from one row to the next.
  PixelFormat format = PixelFormat::kGrey;

  Size size() const { return {width, height}; }
  const uint8_t* row(int y) const { return pixels + y * stride; }

  // The same pixels, cut to `box`, which must lie inside the image.
  ImageView Crop(const Box& box) const {
    return {row(box.y) + box.x * ChannelCount(format), box.width, box.height, stride, format};
  }
};

// Owns its pixels, whose rows follow each other without padding. Move-only.
class CASCADE_EXPORT Image {
 public:
  Image() = default;
  // Leaves the pixels uninitialised.
  explicit Image(Size size, PixelFormat format = PixelFormat::kGrey);

  static Image CopyOf(ImageView source);

  int width() const { return size_.width; }
  int height() const { return size_.height; }
  Size size() const { return size_; }
  PixelFormat format() const { return format_; }
  size_t stride() const { return static_cast<size_t>(size_.width) * ChannelCount(format_); }
  uint8_t* row(int y) { return pixels_.get() + y * stride(); }
  const uint8_t* row(int y) const { return pixels_.get() + y * stride(); }

  ImageView view() const { return {pixels_.get(), width(), height(), stride(), format_}; }
  // NOLINTNEXTLINE(google-explicit-constructor): as a string gives a string_view.
  operator ImageView() const { return view(); }

 private:
  Size size_;
  PixelFormat format_ = PixelFormat::kGrey;
  std::unique_ptr<uint8_t[]> pixels_;
};

}  // namespace cascade
