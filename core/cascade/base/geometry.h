#pragma once

#include <algorithm>
#include <compare>
#include <cstdint>

namespace cascade {

// For values of 0 or more.
constexpr int CeilDiv(int value, int divisor) { return (value + divisor - 1) / divisor; }

// In pixels.
struct Size {
  int width = 0;
  int height = 0;

  int64_t area() const { return int64_t{width} * height; }
  bool empty() const { return width <= 0 || height <= 0; }
  bool operator==(const Size&) const = default;
};

// The pixels [x, x + width) by [y, y + height). The origin is the top left corner.
struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  int right() const { return x + width; }
  int bottom() const { return y + height; }
  Size size() const { return {width, height}; }
  int64_t area() const { return size().area(); }
  bool empty() const { return size().empty(); }
  auto operator<=>(const Box&) const = default;
};

// The pixels that both boxes hold; all zero if there are none. Safe for any values.
inline Box Intersection(const Box& a, const Box& b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const int64_t width = std::min(int64_t{a.x} + a.width, int64_t{b.x} + b.width) - x;
  const int64_t height = std::min(int64_t{a.y} + a.height, int64_t{b.y} + b.height) - y;
  if (width <= 0 || height <= 0) return {};
  return {x, y, static_cast<int>(width), static_cast<int>(height)};
}

// Intersection over union.
inline double Iou(const Box& a, const Box& b) {
  const int64_t shared = Intersection(a, b).area();
  return shared == 0 ? 0 : static_cast<double>(shared) / (a.area() + b.area() - shared);
}

}  // namespace cascade
