#pragma once

#include <optional>
#include <vector>

#include "cascade/eval/figures.h"
#include "cascade/train/checkpoint.h"
#include "cascade/train/pictures.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/soft/family.h"
#include "cascade/train/soft/soft_plan.h"

namespace cascade {

// What a pass over the photos showed.
struct Harvest {
  int64_t windows = 0;
  int64_t false_alarms = 0;  // Among those windows, at a score of 0.
  // Of the model on the data that was held back, if that was looked at and has examples.
  std::optional<EvalFigures> held_back;
  std::optional<float> threshold;  // What those figures suggest for min_score.
};

// Keeps a set of negatives, found with the scanner that will serve the model. The old ones stay for
// as long as there is room, the easiest going first: without them a model forgets what it knew. All
// arguments must outlive it.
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

  // Adds windows at seeded places and scales.
  absl::StatusOr<Harvest> DrawAtRandom(const Request& request);

  // Adds the windows that the model likes best, spread over the photos.
  absl::StatusOr<Harvest> Mine(const Model& model, const Request& request);

  // Takes up the negatives of a miner with the same plan; FAILED_PRECONDITION if they cannot be.
  absl::Status Restore(std::vector<HitOrigin> origins);

  const std::vector<Sample>& negatives() const { return negatives_; }
  const std::vector<HitOrigin>& origins() const { return origins_; }

 private:
  struct PhotoYield;

  std::vector<size_t> PhotosFor(const Request& request) const;
  Sample Describe(const ScanImage& photo, const Level& level, const HitOrigin& origin) const;
  Harvest Gather(std::vector<PhotoYield> yields, size_t quota);

  const SoftPlan& plan_;
  const SoftFamily& family_;
  Pictures& pictures_;
  ProgressMeter& meter_;
  std::vector<Sample> negatives_;  // The newest and hardest first.
  std::vector<HitOrigin> origins_;
};

}  // namespace cascade
