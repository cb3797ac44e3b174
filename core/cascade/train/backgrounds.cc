#include "cascade/train/backgrounds.h"

#include <algorithm>
#include <utility>

#include "cascade/base/status_macros.h"
#include "cascade/boost/random.h"
#include "cascade/image/decode.h"
#include "cascade/train/streams.h"
#include "cascade/train/warnings.h"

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

Backgrounds::Backgrounds(const Dataset& dataset, const ItemReader& read, std::string label,
                         uint64_t seed, size_t cache_bytes)
    : dataset_(dataset), read_(read), label_(std::move(label)), free_bytes_(cache_bytes) {
  for (const size_t item :
       Random({seed, kBackgroundOrderStream}).Permutation(dataset.items.size())) {
    if (dataset.items[item].kind == ItemKind::kPhoto) photos_.push_back({item});
  }
}

absl::StatusOr<std::shared_ptr<const Image>> Backgrounds::Get(size_t index) {
  Photo& photo = photos_[index];
  if (const std::scoped_lock lock(mutex_); photo.cached) return photo.cached;
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read_(photo.item));
  absl::StatusOr<Image> decoded = DecodeImage(bytes);
  auto image = std::make_shared<const Image>(decoded.ok() ? std::move(*decoded) : Image());

  const std::scoped_lock lock(mutex_);
  photo.decoding = decoded.status();
  if (const size_t pixels = image->size().area(); !photo.cached && pixels <= free_bytes_) {
    free_bytes_ -= pixels;
    photo.cached = image;
  }
  return image;
}

bool Backgrounds::IsBackground(size_t index, const Box& box) const {
  return IsNegative(dataset_.items[photos_[index].item], label_, box);
}

void Backgrounds::AddWarnings(std::vector<std::string>& warnings) const {
  const std::scoped_lock lock(mutex_);
  for (const Photo& photo : photos_) {
    if (photo.decoding.ok()) continue;
    WarnUnreadable(warnings, dataset_.items[photo.item].name, photo.decoding);
  }
}

}  // namespace cascade
