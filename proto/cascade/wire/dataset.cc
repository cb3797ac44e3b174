#include "cascade/wire/dataset.h"

#include <cmath>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/wire/geometry.h"
#include "cascade/wire/text.h"

namespace cascade::wire {
namespace {

// Beyond any image, and small enough that sums of coordinates cannot overflow.
constexpr int kMaxCoordinate = 1 << 24;

bool InRange(double coordinate) { return std::abs(coordinate) <= kMaxCoordinate; }

absl::StatusOr<Object> ReadObject(const v1::Object& message) {
  Object object{FromProto(message.box()), message.label(), message.ignored()};
  const Box& box = object.box;
  bool valid =
      !box.empty() && InRange(box.x) && InRange(box.y) && InRange(box.width) && InRange(box.height);
  for (const v1::Point& point : message.outline()) {
    valid = valid && InRange(point.x()) && InRange(point.y());
    object.outline.push_back({point.x(), point.y()});
  }
  if (!valid) return absl::InvalidArgumentError("an object is empty or far outside any image");
  return object;
}

absl::StatusOr<Item> ReadItem(const v1::Item& message) {
  if (message.kind() == v1::ITEM_KIND_UNSPECIFIED || !v1::ItemKind_IsValid(message.kind())) {
    return absl::InvalidArgumentError("its kind must be photo, crop or vec");
  }
  Item item{message.name(), static_cast<ItemKind>(message.kind() - v1::ITEM_KIND_PHOTO)};
  if (item.kind != ItemKind::kPhoto && !message.objects().empty()) {
    return absl::InvalidArgumentError("only a photo can have objects");
  }
  for (const v1::Object& object : message.objects()) {
    CASCADE_ASSIGN_OR_RETURN(item.objects.emplace_back(), ReadObject(object));
  }
  return item;
}

}  // namespace

v1::Item ToProto(const Item& item) {
  v1::Item message;
  message.set_name(ValidUtf8(item.name));
  message.set_kind(static_cast<v1::ItemKind>(v1::ITEM_KIND_PHOTO + static_cast<int>(item.kind)));
  for (const Object& object : item.objects) {
    v1::Object& added = *message.add_objects();
    *added.mutable_box() = ToProto(object.box);
    added.set_label(ValidUtf8(object.label));
    added.set_ignored(object.ignored);
    for (const Point& point : object.outline) {
      v1::Point& corner = *added.add_outline();
      corner.set_x(point.x);
      corner.set_y(point.y);
    }
  }
  return message;
}

absl::StatusOr<Dataset> FromProto(const v1::Manifest& manifest) {
  Dataset dataset;
  for (const v1::Item& message : manifest.items()) {
    absl::StatusOr<Item> item = ReadItem(message);
    if (!item.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "item ", dataset.items.size(), " (", message.name(), "): ", item.status().message()));
    }
    dataset.items.push_back(*std::move(item));
  }
  return dataset;
}

}  // namespace cascade::wire
