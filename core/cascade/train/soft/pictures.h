#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "cascade/base/stop_check.h"
#include "cascade/detect/scan_image.h"
#include "cascade/train/soft/soft_plan.h"

namespace cascade {

// The pictures of a dataset as the scanner reads them. Photos are kept until they fill the plan's
// cache, and decoded again for each use after that.
class Pictures {
 public:
  // All must outlive this.
  Pictures(const Dataset& dataset, const ItemReader& read, const SoftPlan& plan,
           const StopCheck& stop);

  const Item& item(size_t index) const { return dataset_.items[index]; }
  // The items that are photos, in a seeded order.
  const std::vector<size_t>& photos() const { return photos_; }
  const StopCheck& stop() const { return stop_; }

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
  const StopCheck& stop_;
  const bool colour_;
  std::vector<size_t> photos_;
  std::mutex mutex_;
  size_t free_bytes_;
  std::vector<std::shared_ptr<const ScanImage>> cached_;
  std::vector<absl::Status> decoding_;
};

}  // namespace cascade
