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

absl::Status Side(const char* name, std::optional<int> side, int low, int high) {
  if (!side) return absl::OkStatus();
  return Require(*side >= low && *side <= high && *side % 2 == 1, name, *side,
                 absl::StrCat("odd, and from ", low, " to ", high));
}

absl::Status Sides(const char* name, std::optional<Size> size, int low, int high) {
  if (!size) return absl::OkStatus();
  absl::Status status = Count(absl::StrCat(name, "'s width").c_str(), size->width, low, high);
  status.Update(Count(absl::StrCat(name, "'s height").c_str(), size->height, low, high));
  return status;
}

// An option of another family would do nothing, which is better said than kept quiet.
absl::Status CheckOptionsApply(const TrainOptions& options) {
  const TrainOptions plain;
  const SoftOptions& soft = options.soft;
  const PatchOptions& patches = soft.patches;
  const char* problem = nullptr;
  if (options.features != FeatureFamily::kPatches &&
      (soft.recipe == SoftRecipe::kPaper || patches != plain.soft.patches)) {
    problem = "the paper's recipe and the options of patches need patch features";
  } else if (!IsSoft(options.features) && soft != plain.soft) {
    problem = "the number of trees, shrinkage and minimum size are for channel and patch features";
  } else if (soft.recipe != SoftRecipe::kPaper &&
             (patches.crop || patches.background_peaks || patches.hamming_taps)) {
    problem = "the crop, the background peaks and the Hamming window are for the paper's recipe";
  } else if (IsSoft(options.features) &&
             (options.haar_mode != plain.haar_mode || options.min_hit_rate != plain.min_hit_rate ||
              options.max_false_alarm_rate != plain.max_false_alarm_rate ||
              options.max_weak_count != plain.max_weak_count ||
              options.acceptance_ratio_break > 0)) {
    problem = "the Haar mode and a stage's rates and limits are for Haar and LBP features";
  } else if (soft.recipe == SoftRecipe::kPaper &&
             (options.stages.value_or(1) > 1 || options.hold_back.value_or(0) > 0 ||
              options.mirror.value_or(false) || options.positives || options.negatives ||
              options.augmentation.value_or(Augmentation::kNone) != Augmentation::kNone)) {
    problem = "the paper's recipe has one stage, takes the samples as they are and holds none back";
  }
  return problem == nullptr ? absl::OkStatus() : absl::InvalidArgumentError(problem);
}

absl::Status ValidateSoftOptions(const SoftOptions& soft) {
  const PatchOptions& patches = soft.patches;
  absl::Status status = Count("the number of trees", soft.trees, 1, kMaxSoftTrees);
  status.Update(InRange("the shrinkage", soft.shrinkage, 0.01, 1));
  status.Update(Sides("the minimum size", soft.min_size, 1, 100'000));
  status.Update(Count("the number of dictionary images", patches.dictionary_images, 1, 100));
  status.Update(Count("the number of points", patches.points, 1, 100));
  status.Update(Side("the least side of a patch", patches.min_side, 3, kMaxPatchSide));
  status.Update(Side("the largest side of a patch", patches.max_side, patches.min_side.value_or(3),
                     kMaxPatchSide));
  status.Update(Count("the blur", patches.blur, 0, kMaxPatchBlur));
  status.Update(Sides("the crop", patches.crop, kMinTrainWindowSide, 1024));
  status.Update(Count("the number of background peaks", patches.background_peaks, 1, 1000));
  status.Update(Side("the length of the Hamming window", patches.hamming_taps, 1, 255));
  return status;
}

int DeepestTree(FeatureFamily family) {
  if (family == FeatureFamily::kPatches) return 1;
  return family == FeatureFamily::kChannels ? kMaxChannelTreeDepth : kMaxTreeDepth;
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
  if (options.features == FeatureFamily::kHog) {
    return absl::InvalidArgumentError(
        "HOG cascades can be run but not trained, and OpenCV no longer loads them; use LBP or "
        "Haar");
  }
  absl::Status status =
      Sides("the window", options.window, kMinTrainWindowSide, kMaxTrainWindowSide);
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
  status.Update(Count("the depth of a tree", options.max_depth, 1, DeepestTree(options.features)));
  status.Update(Count("the memory budget in MiB", options.memory_mib, 1, 1 << 20));
  status.Update(ValidateDistortion(options.distortion));
  status.Update(InRange("the share held back", options.hold_back, 0, 0.5));
  status.Update(ValidateSoftOptions(options.soft));
  status.Update(CheckOptionsApply(options));
  return status;
}

}  // namespace cascade
