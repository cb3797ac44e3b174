#pragma once

#include <functional>
#include <vector>

#include "cascade/train/train.h"

// Keeps part of the data out of training, to measure a model and to set its default threshold.
namespace cascade {

// What TrainOptions::hold_back comes to when it is unset.
inline double DefaultHoldBack(size_t examples) { return examples >= 20 ? 0.2 : 0; }

// A seeded choice, for each item. Photos with examples, other photos and crops each give their
// share; a .vec is never held back.
std::vector<bool> ChooseHeldBack(const Dataset& dataset, const TrainOptions& settings);

// A trial reports nothing and makes no checkpoints.
using TrainFunction = std::function<absl::StatusOr<TrainResult>(const Dataset&, const ItemReader&,
                                                                const TrainOptions&, bool trial)>;

// Trains on all the data. Then trains a trial model on all but the photos held back, and measures
// it on those.
absl::StatusOr<TrainResult> TrainAndMeasure(const Dataset& dataset, const ItemReader& read,
                                            TrainOptions options, const TrainHooks& hooks,
                                            const TrainFunction& train);

}  // namespace cascade
