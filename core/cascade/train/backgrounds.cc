#include "cascade/train/backgrounds.h"

#include <algorithm>

namespace cascade {
namespace {

// A negative has less IoU with any example, and less of its area in any ignored region. So a small
// part of an object is a negative, and the cascade learns not to report it.
constexpr double kMaxOverlap = 0.3;

}  // namespace

bool IsNegative(const Item& photo, const std::string& label, const Box& box) {
  return std::ranges::none_of(photo.objects, [&](const Object& it) {
    if (HasOtherLabel(it, label)) return false;
    const int64_t shared = Intersection(it.box, box).area();
    const int64_t whole = it.ignored ? box.area() : box.area() + it.box.area() - shared;
    return static_cast<double>(shared) >= kMaxOverlap * static_cast<double>(whole);
  });
}

}  // namespace cascade
