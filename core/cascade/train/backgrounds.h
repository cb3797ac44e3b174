#pragma once

#include <string>

#include "cascade/dataset/dataset.h"

// Which parts of a photo are examples, and which are background.
namespace cascade {

// Whether training takes the object as an example of `label`.
inline bool IsExample(const Object& object, const std::string& label) {
  return !object.ignored && (label.empty() || object.label == label);
}

// Whether it is an object of another kind, and so only part of the background.
inline bool HasOtherLabel(const Object& object, const std::string& label) {
  return !object.ignored && !IsExample(object, label);
}

// Whether `box` of the photo is clear enough of examples and ignored regions to be a negative.
bool IsNegative(const Item& photo, const std::string& label, const Box& box);

}  // namespace cascade
