#include "cascade/train/options.h"

#include <numbers>

#include <absl/strings/str_cat.h>

namespace cascade {
namespace {

template <class Number>
absl::Status Require(bool holds, const char* name, Number value, const std::string& range) {
  if (holds) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(name, " is ", value, "; it must be ", range));
}

absl::Status InRange(const char* name, std::optional<double> value, double low, double high) {
  if (!value) return absl::OkStatus();
  return Require(*value >= low && *value <= high, name, *value,
                 absl::StrCat("from ", low, " to ", high));
}

absl::Status Count(const char* name, std::optional<int> value, int low, int high) {
  if (!value) return absl::OkStatus();
  return Require(*value >= low && *value <= high, name, *value,
                 absl::StrCat("from ", low, " to ", high));
}

absl::Status Rate(const char* name, double value) {
  return Require(value > 0 && value <= 1, name, value, "above 0 and at most 1");
}

}  // namespace

absl::Status ValidateDistortion(const Distortion& distortion) {
  // At a quarter turn the picture is seen edge on.
  constexpr double kMaxTilt = 1.5;
  absl::Status status = InRange("the largest x angle", distortion.max_x_angle, 0, kMaxTilt);
  status.Update(InRange("the largest y angle", distortion.max_y_angle, 0, kMaxTilt));
  status.Update(InRange("the largest z angle", distortion.max_z_angle, 0, 2 * std::numbers::pi));
  status.Update(Count("the intensity deviation", distortion.max_intensity_deviation, 0, 255));
  status.Update(Count("the transparent grey", distortion.transparent_grey, 0, 255));
  status.Update(Count("the range of transparent greys", distortion.transparent_range, 0, 255));
  status.Update(InRange("the probability of inverting", distortion.invert_probability, 0, 1));
  return status;
}

absl::Status ValidateTrainOptions(const TrainOptions& options) {
  if (options.features != FeatureFamily::kHaar && options.features != FeatureFamily::kLbp) {
    return absl::InvalidArgumentError(
        "HOG cascades can be run but not trained, and OpenCV no longer loads them; use LBP or "
        "Haar");
  }
  absl::Status status;
  if (const auto window = options.window) {
    status = Count("the window's width", window->width, kMinTrainWindowSide, kMaxTrainWindowSide);
    status.Update(
        Count("the window's height", window->height, kMinTrainWindowSide, kMaxTrainWindowSide));
  }
  status.Update(Count("the number of positives", options.positives, 1, kMaxStageSamples));
  status.Update(Count("the number of negatives", options.negatives, 1, kMaxStageSamples));
  status.Update(Count("the number of stages", options.stages, 1, kMaxTrainStages));
  status.Update(InRange("the acceptance ratio to break at", options.acceptance_ratio_break, 0, 1));
  status.Update(Rate("the least hit rate", options.min_hit_rate));
  status.Update(Require(options.max_false_alarm_rate > 0 && options.max_false_alarm_rate < 1,
                        "the largest false-alarm rate", options.max_false_alarm_rate,
                        "above 0 and below 1"));
  status.Update(Rate("the weight trim rate", options.weight_trim_rate));
  status.Update(Count("the most trees a stage", options.max_weak_count, 1, kMaxWeakCount));
  status.Update(Count("the depth of a tree", options.max_depth, 1, kMaxTreeDepth));
  status.Update(Count("the memory budget in MiB", options.memory_mib, 1, 1 << 20));
  status.Update(ValidateDistortion(options.distortion));
  return status;
}

}  // namespace cascade
