#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/dataset/dataset.h"
#include "cascade/detect/detect.h"
#include "cascade/eval/figures.h"
#include "cascade/eval/match.h"

namespace cascade {

struct EvalOptions {
  MatchOptions match;
  // `min_score` is not used, nor is the model's threshold: the curve needs every detection.
  // `stop` ends the evaluation with CANCELLED.
  DetectOptions detect;
  size_t max_mistakes = 12;  // Of each kind.
  // Called after each photo, from any of the pool's threads but from one at a time.
  std::function<void(size_t done, size_t total)> on_progress;
};

// An object that was missed, or a false alarm.
struct Mistake {
  size_t item = 0;  // An index into the dataset.
  Box box;
  std::optional<float> score;  // Unset for an object that is found at no threshold.

  bool operator==(const Mistake&) const = default;
};

struct Evaluation {
  EvalFigures figures;
  std::optional<OperatingPoint> at_model_threshold;  // If the model stores one.
  // What the threshold with the best F1 misses: objects never found, the largest first, and then
  // those found with too low a score.
  std::vector<Mistake> misses;
  std::vector<Mistake> false_alarms;  // By falling score, whatever the threshold.
  std::vector<std::string> warnings;  // Whole sentences.
};

// Checks the options, and that the dataset is of photos and has an object to find. Reads no file.
// Fails with INVALID_ARGUMENT.
CASCADE_EXPORT absl::Status CheckEvaluation(const Dataset& dataset, const MatchOptions& match);

// Runs the scanner over the photos on the threads of the caller's pool, holding one photo for each
// thread. The result does not depend on their number. A photo that cannot be decoded is left out
// with a warning. Fails as CheckEvaluation, `read` or Detect does.
CASCADE_EXPORT absl::StatusOr<Evaluation> Evaluate(const Scanner& scanner, const Dataset& dataset,
                                                   const ItemReader& read,
                                                   const EvalOptions& options = {});

}  // namespace cascade
