#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <absl/status/status.h>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/boost/loss.h"
#include "cascade/model/features.h"

namespace cascade {

// Which Haar features there are to choose from, as in OpenCV. Each set holds the one before.
enum class HaarMode {
  kBasic,  // Two and three bars, and the chequer.
  kCore,   // Also four bars and centre-surround.
  kAll,    // Also the bars turned by 45 degrees.
};

// How more positives are made from the examples when there are fewer than a stage wants.
enum class Augmentation {
  kNone,
  kJitter,   // Small shifts, turns and changes of scale.
  kDistort,  // Each example is a flat picture, such as a logo, seen at an angle on a background.
};

// The ranges of Augmentation::kDistort.
struct Distortion {
  // The largest turns, in radians, about the horizontal axis, the vertical one and the line of
  // sight.
  double max_x_angle = 0.6;
  double max_y_angle = 0.6;
  double max_z_angle = 0.2;
  int max_intensity_deviation = 40;  // The most grey levels added or taken away.
  // Greys within `transparent_range` of this one show the background. Unset, the picture is opaque.
  std::optional<int> transparent_grey;
  int transparent_range = 0;
  double invert_probability = 0;  // How often the picture's greys are inverted.

  bool operator==(const Distortion&) const = default;
};

enum class SoftRecipe {
  kDefault,
  kPaper,  // Patches only: the published method, with one round of boosting and no mining.
};

// For patch models. In brackets: the paper's recipe, then the default one.
struct PatchOptions {
  std::optional<int> dictionary_images;  // The examples that patches are cut from (8, 32).
  std::optional<int> points;             // In each; a point gives a patch for each filter (20).
  std::optional<int> min_side;           // Of a patch; odd (9, 5).
  std::optional<int> max_side;           // (25, 13)
  std::optional<int> blur;               // The blur's radius (7, 3).
  // The paper's recipe only.
  std::optional<Size> crop;             // The surroundings of an example that are used (200x128).
  std::optional<int> background_peaks;  // The negatives from each crop (30).
  std::optional<int> hamming_taps;      // (35)

  bool operator==(const PatchOptions&) const = default;
};

// For channel and patch models. Their stages are rounds: each boosts a new model from scratch, on
// the negatives that the one before got wrong.
struct SoftOptions {
  SoftRecipe recipe = SoftRecipe::kDefault;
  std::optional<int> trees;         // In the finished model.
  std::optional<double> shrinkage;  // Scales every leaf.
  // The smallest object that the model looks for by default, in pixels of an image.
  std::optional<Size> min_size;
  PatchOptions patches;

  bool operator==(const SoftOptions&) const = default;
};

// What is unset is derived from the data; TrainReport::settings says how.
struct TrainOptions {
  FeatureFamily features = FeatureFamily::kChannels;  // Any but HOG.
  HaarMode haar_mode = HaarMode::kBasic;
  // The objects to learn, and the model's label. Empty takes every object that is not ignored.
  std::string label;
  // Derived: the size of a .vec's samples, or else the examples' median shape. For channels and
  // patches it is the object's size in the model, which may add some context round it.
  std::optional<Size> window;

  // Samples a stage. More positives than there are uses all, with a warning. Once fewer positives
  // are left than the first stage had, the negatives shrink in proportion.
  std::optional<int> positives;
  std::optional<int> negatives;
  // The most stages. Training also ends at an acceptance ratio of max_false_alarm_rate ^ stages.
  std::optional<int> stages;
  // Training ends at this acceptance ratio too; 0 sets no such limit.
  double acceptance_ratio_break = 0;

  Loss loss = Loss::kGentle;
  // A stage grows until it passes at most `max_false_alarm_rate` of its negatives, at the
  // threshold that keeps `min_hit_rate` of its positives, or until it has `max_weak_count` trees.
  double min_hit_rate = 0.995;
  double max_false_alarm_rate = 0.5;
  int max_weak_count = 100;
  std::optional<int> max_depth;  // Of a tree; 1 gives stumps. Derived: 1, but for channels.
  // Features are chosen on the heaviest samples that hold this share of the weight.
  double weight_trim_rate = 0.95;

  // Derived: distortion for a few crops, none for a .vec, and otherwise jitter.
  std::optional<Augmentation> augmentation;
  // Whether mirror images are examples too. Derived: only with jitter.
  std::optional<bool> mirror;
  Distortion distortion;

  uint64_t seed = 1;
  // For samples, feature values and decoded images together. It changes the speed, not the model.
  // Derived: 448 (640 for channels and patches), or what the samples need.
  std::optional<int> memory_mib;

  // The share of the data that is kept out of training, to measure the model and to set its default
  // threshold. Derived: 0.2, given 20 examples; Haar and LBP hold back only photos with boxes.
  std::optional<double> hold_back;
  SoftOptions soft;

  bool operator==(const TrainOptions&) const = default;
};

inline constexpr int kMinTrainWindowSide = 6;
inline constexpr int kMaxTrainWindowSide = 256;
inline constexpr int kMaxStageSamples = 1'000'000;  // Of each class.
inline constexpr int kMaxTrainStages = 100;
inline constexpr int kMaxWeakCount = 2000;
inline constexpr int kMaxTreeDepth = 12;
inline constexpr int kMaxSoftTrees = 4000;

// Fail with INVALID_ARGUMENT, naming the option and its range.
CASCADE_EXPORT absl::Status ValidateTrainOptions(const TrainOptions& options);
CASCADE_EXPORT absl::Status ValidateDistortion(const Distortion& distortion);

}  // namespace cascade
