#pragma once

#include <optional>
#include <vector>

#include "cascade/eval/figures.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/soft/family.h"
#include "cascade/train/soft/pictures.h"

namespace cascade {

// What a pass over the photos gave.
struct Harvest {
  std::vector<Sample> negatives;  // The hardest first.
  int64_t windows = 0;
  int64_t false_alarms = 0;  // Among those windows, at a score of 0.
  // Of the model on the data that was held back, if that was looked at and has examples.
  std::optional<EvalFigures> held_back;
  std::optional<float> threshold;  // What those figures suggest for min_score.
};

// Finds negatives with the scanner that will serve the model. All arguments must outlive it.
class SoftMiner {
 public:
  SoftMiner(const SoftPlan& plan, const SoftFamily& family, Pictures& pictures,
            ProgressMeter& meter)
      : plan_(plan), family_(family), pictures_(pictures), meter_(meter) {}

  struct Request {
    size_t quota = 0;
    size_t max_photos = 0;
    bool with_held_back = false;  // Then the model is measured on it too.
  };

  // Windows at seeded places and scales.
  absl::StatusOr<Harvest> DrawAtRandom(const Request& request);

  // The windows that the model likes best, spread over the photos.
  absl::StatusOr<Harvest> Mine(const Model& model, const Request& request);

 private:
  std::vector<size_t> PhotosFor(const Request& request) const;

  const SoftPlan& plan_;
  const SoftFamily& family_;
  Pictures& pictures_;
  ProgressMeter& meter_;
};

}  // namespace cascade
