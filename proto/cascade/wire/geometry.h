#pragma once

#include "cascade/base/geometry.h"
#include "cascade/v1/geometry.pb.h"

namespace cascade::wire {

inline Size FromProto(const v1::Size& size) { return {size.width(), size.height()}; }

inline Box FromProto(const v1::Box& box) { return {box.x(), box.y(), box.width(), box.height()}; }

inline v1::Size ToProto(Size size) {
  v1::Size message;
  message.set_width(size.width);
  message.set_height(size.height);
  return message;
}

inline v1::Box ToProto(const Box& box) {
  v1::Box message;
  message.set_x(box.x);
  message.set_y(box.y);
  message.set_width(box.width);
  message.set_height(box.height);
  return message;
}

}  // namespace cascade::wire
