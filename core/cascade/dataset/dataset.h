#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/geometry.h"

namespace cascade {

struct Point {
  float x = 0;
  float y = 0;

  bool operator==(const Point&) const = default;
};

// A labelled region, in pixels of the upright image.
struct Object {
  Box box;
  std::string label;
  bool ignored = false;        // Neither an example nor background.
  std::vector<Point> outline;  // Empty unless the labels give a polygon.

  bool operator==(const Object&) const = default;
};

enum class ItemKind {
  kPhoto,  // An image with all of its objects listed. With none it is a background.
  kCrop,   // An image that is one example, edge to edge.
  kVec,    // An OpenCV .vec file: many grey examples of one size.
};

// One file of a dataset.
struct Item {
  // Where it was read, which is its path on the user's machine. A server uses it in messages only.
  std::string name;
  ItemKind kind = ItemKind::kPhoto;
  std::vector<Object> objects;  // Photos only.

  bool operator==(const Item&) const = default;
};

// What every label format becomes. It holds no pixels.
struct Dataset {
  std::vector<Item> items;
};

// Gives the bytes of the file of items[index], from disk or from a store. Thread-safe.
using ItemReader = std::function<absl::StatusOr<std::string>(size_t index)>;

}  // namespace cascade
