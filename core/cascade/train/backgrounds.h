#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cascade/dataset/dataset.h"
#include "cascade/image/image.h"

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

// The photos of a dataset in a seeded order, decoded when first needed. Thread-safe.
class Backgrounds {
 public:
  // Keeps decoded photos until they fill `cache_bytes`; a tour in a fixed order would gain nothing
  // from replacing them. The dataset and the reader must outlive this.
  Backgrounds(const Dataset& dataset, const ItemReader& read, std::string label, uint64_t seed,
              size_t cache_bytes);

  size_t size() const { return photos_.size(); }

  // The grey photo; an empty one if it cannot be decoded. Fails only if the reader does.
  absl::StatusOr<std::shared_ptr<const Image>> Get(size_t index);

  bool IsBackground(size_t index, const Box& box) const;

  // Names the photos that could not be decoded so far.
  void AddWarnings(std::vector<std::string>& warnings) const;

 private:
  struct Photo {
    size_t item = 0;
    std::shared_ptr<const Image> cached;
    absl::Status decoding;
  };

  const Dataset& dataset_;
  const ItemReader& read_;
  std::string label_;
  mutable std::mutex mutex_;
  std::vector<Photo> photos_;
  size_t free_bytes_;
};

}  // namespace cascade
