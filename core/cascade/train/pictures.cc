#include "cascade/train/pictures.h"

#include <algorithm>
#include <utility>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/base/try_each.h"
#include "cascade/boost/random.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/streams.h"
#include "cascade/train/warnings.h"

namespace cascade {

Pictures::Pictures(const Dataset& dataset, const ItemReader& read, const Plan& plan,
                   ScanImage::Needs needs, const StopCheck& stop)
    : dataset_(dataset),
      read_(read),
      plan_(plan),
      needs_(needs),
      stop_(stop),
      free_bytes_(plan.photo_cache_bytes),
      cached_(dataset.items.size()),
      decoding_(dataset.items.size()) {
  for (const size_t index :
       Random({plan.settings.seed, kBackgroundOrderStream}).Permutation(dataset.items.size())) {
    if (item(index).kind == ItemKind::kPhoto) photos_.push_back(index);
  }
}

absl::Status Pictures::ForEach(std::span<const size_t> items, const Visit& visit,
                               const std::function<void(size_t)>& on_progress) {
  const size_t batch = 16 * CurrentThreadCount();
  for (size_t done = 0; done < items.size(); done += batch) {
    const size_t count = std::min(batch, items.size() - done);
    CASCADE_RETURN_IF_ERROR(
        TryEach(count, [&](size_t i) { return VisitItem(items[done + i], done + i, visit); }));
    if (on_progress) on_progress(done + count);
  }
  return absl::OkStatus();
}

absl::Status Pictures::VisitItem(size_t index, size_t i, const Visit& visit) {
  if (ShouldStop(stop_)) return absl::CancelledError("training was stopped");
  if (item(index).kind != ItemKind::kVec) {
    CASCADE_ASSIGN_OR_RETURN(const auto picture, Get(index));
    return picture ? visit(i, 0, *picture) : absl::OkStatus();
  }
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read_(index));
  CASCADE_ASSIGN_OR_RETURN(const VecInfo vec, InspectVec(bytes));
  CASCADE_ASSIGN_OR_RETURN(const std::vector<Image> crops,
                           ReadVec(bytes, plan_.vec_size.value_or(vec.size)));
  return TryEach(crops.size(), [&](size_t n) { return visit(i, n, ScanImage(crops[n], needs_)); });
}

absl::StatusOr<std::shared_ptr<const ScanImage>> Pictures::Get(size_t index) {
  if (const std::scoped_lock lock(mutex_); cached_[index]) return cached_[index];
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read_(index));
  absl::StatusOr<Image> image =
      DecodeImage(bytes, needs_.colour ? PixelFormat::kRgb : PixelFormat::kGrey);
  const absl::Status decoding = image.status();
  std::shared_ptr<const ScanImage> picture;
  if (image.ok()) picture = std::make_shared<const ScanImage>(*std::move(image), needs_);

  const std::scoped_lock lock(mutex_);
  decoding_[index] = decoding;
  if (picture && !cached_[index] && item(index).kind == ItemKind::kPhoto &&
      picture->bytes() <= free_bytes_) {
    free_bytes_ -= picture->bytes();
    cached_[index] = picture;
  }
  return picture;
}

bool Pictures::IsBackground(size_t index, const Box& box) const {
  return IsNegative(item(index), plan_.settings.label, box);
}

void Pictures::AddWarnings(std::vector<std::string>& warnings) const {
  const std::scoped_lock lock(mutex_);
  for (size_t index = 0; index < decoding_.size(); ++index) {
    if (!decoding_[index].ok()) WarnUnreadable(warnings, item(index).name, decoding_[index]);
  }
}

}  // namespace cascade
