#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "cascade/base/stop_check.h"
#include "cascade/detect/scan_image.h"
#include "cascade/train/plan.h"

namespace cascade {

// The pictures of a dataset as the scanner reads them. Photos are kept until they fill the plan's
// cache, and decoded again for each use after that: a tour in a fixed order would gain nothing from
// replacing them. Thread-safe.
class Pictures {
 public:
  // All must outlive this.
  Pictures(const Dataset& dataset, const ItemReader& read, const Plan& plan, ScanImage::Needs needs,
           const StopCheck& stop);

  const Item& item(size_t index) const { return dataset_.items[index]; }
  // The items that are photos, in a seeded order.
  const std::vector<size_t>& photos() const { return photos_; }
  const StopCheck& stop() const { return stop_; }

  // Whether `box` of a photo is clear enough of examples and ignored regions to be a negative.
  bool IsBackground(size_t index, const Box& box) const;

  // A photo or a crop; null if it cannot be decoded. Fails only if the reader does.
  absl::StatusOr<std::shared_ptr<const ScanImage>> Get(size_t index);

  // visit(i, number, picture) is called for each picture of items[i]: a photo or a crop is one, a
  // .vec has many, and a file that cannot be decoded none. Items are visited in parallel, and
  // on_progress(items done) is called on this thread. Fails with the first error, or CANCELLED.
  using Visit = std::function<absl::Status(size_t i, size_t number, const ScanImage& picture)>;
  absl::Status ForEach(std::span<const size_t> items, const Visit& visit,
                       const std::function<void(size_t)>& on_progress = {});

  // Names the files that could not be decoded so far.
  void AddWarnings(std::vector<std::string>& warnings) const;

 private:
  absl::Status VisitItem(size_t index, size_t i, const Visit& visit);

  const Dataset& dataset_;
  const ItemReader& read_;
  const Plan& plan_;
  const ScanImage::Needs needs_;
  const StopCheck& stop_;
  std::vector<size_t> photos_;
  mutable std::mutex mutex_;
  size_t free_bytes_;
  std::vector<std::shared_ptr<const ScanImage>> cached_;
  std::vector<absl::Status> decoding_;
};

}  // namespace cascade
