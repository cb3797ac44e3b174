#include "cascade/wire/training.h"

#include <google/protobuf/descriptor.h>

#include "cascade/wire/evaluation.h"
#include "cascade/wire/geometry.h"
#include "cascade/wire/text.h"

namespace cascade::wire {
namespace {

// Each enum of the API lists the values of the core's in their order, after its UNSPECIFIED.
template <class Wire, class Core>
Wire ToWire(Core value) {
  return static_cast<Wire>(static_cast<int>(value) + 1);
}

// Returns whether the value is known.
template <class Core, class Wire, class Target>
bool ReadChoice(Wire value, Target& target) {
  if (google::protobuf::GetEnumDescriptor<Wire>()->FindValueByNumber(value) == nullptr) {
    return false;
  }
  if (value != 0) target = static_cast<Core>(value - 1);
  return true;
}

v1::Distortion WriteDistortion(const Distortion& distortion) {
  v1::Distortion message;
  message.set_max_x_angle(distortion.max_x_angle);
  message.set_max_y_angle(distortion.max_y_angle);
  message.set_max_z_angle(distortion.max_z_angle);
  message.set_max_intensity_deviation(distortion.max_intensity_deviation);
  if (distortion.transparent_grey) message.set_transparent_grey(*distortion.transparent_grey);
  message.set_transparent_range(distortion.transparent_range);
  message.set_invert_probability(distortion.invert_probability);
  return message;
}

Distortion ReadDistortion(const v1::Distortion& from) {
  Distortion to;
  if (from.has_max_x_angle()) to.max_x_angle = from.max_x_angle();
  if (from.has_max_y_angle()) to.max_y_angle = from.max_y_angle();
  if (from.has_max_z_angle()) to.max_z_angle = from.max_z_angle();
  if (from.has_max_intensity_deviation()) {
    to.max_intensity_deviation = from.max_intensity_deviation();
  }
  if (from.has_transparent_grey()) to.transparent_grey = from.transparent_grey();
  if (from.has_transparent_range()) to.transparent_range = from.transparent_range();
  if (from.has_invert_probability()) to.invert_probability = from.invert_probability();
  return to;
}

v1::SoftOptions WriteSoftOptions(const SoftOptions& soft) {
  v1::SoftOptions message;
  message.set_recipe(ToWire<v1::Recipe>(soft.recipe));
  if (soft.trees) message.set_trees(*soft.trees);
  if (soft.shrinkage) message.set_shrinkage(*soft.shrinkage);
  if (soft.min_size) *message.mutable_min_size() = ToProto(*soft.min_size);
  const PatchOptions& from = soft.patches;
  v1::PatchOptions& to = *message.mutable_patches();
  if (from.dictionary_images) to.set_dictionary_images(*from.dictionary_images);
  if (from.points) to.set_points(*from.points);
  if (from.min_side) to.set_min_side(*from.min_side);
  if (from.max_side) to.set_max_side(*from.max_side);
  if (from.blur) to.set_blur(*from.blur);
  if (from.background_peaks) to.set_background_peaks(*from.background_peaks);
  if (from.hamming_taps) to.set_hamming_taps(*from.hamming_taps);
  if (from.crop) *to.mutable_crop() = ToProto(*from.crop);
  return message;
}

// All but the recipe.
void ReadSoftOptions(const v1::SoftOptions& message, SoftOptions& soft) {
  if (message.has_trees()) soft.trees = message.trees();
  if (message.has_shrinkage()) soft.shrinkage = message.shrinkage();
  if (message.has_min_size()) soft.min_size = FromProto(message.min_size());
  const v1::PatchOptions& from = message.patches();
  PatchOptions& to = soft.patches;
  if (from.has_dictionary_images()) to.dictionary_images = from.dictionary_images();
  if (from.has_points()) to.points = from.points();
  if (from.has_min_side()) to.min_side = from.min_side();
  if (from.has_max_side()) to.max_side = from.max_side();
  if (from.has_blur()) to.blur = from.blur();
  if (from.has_background_peaks()) to.background_peaks = from.background_peaks();
  if (from.has_hamming_taps()) to.hamming_taps = from.hamming_taps();
  if (from.has_crop()) to.crop = FromProto(from.crop());
}

}  // namespace

v1::TrainingOptions ToProto(const TrainOptions& options) {
  v1::TrainingOptions message;
  message.set_features(ToWire<v1::FeatureFamily>(options.features));
  message.set_haar_mode(ToWire<v1::HaarMode>(options.haar_mode));
  message.set_label(ValidUtf8(options.label));
  if (options.window) *message.mutable_window() = ToProto(*options.window);
  if (options.positives) message.set_positives(*options.positives);
  if (options.negatives) message.set_negatives(*options.negatives);
  if (options.stages) message.set_stages(*options.stages);
  message.set_acceptance_ratio_break(options.acceptance_ratio_break);
  message.set_loss(ToWire<v1::Loss>(options.loss));
  message.set_min_hit_rate(options.min_hit_rate);
  message.set_max_false_alarm_rate(options.max_false_alarm_rate);
  message.set_max_weak_count(options.max_weak_count);
  if (options.max_depth) message.set_max_depth(*options.max_depth);
  message.set_weight_trim_rate(options.weight_trim_rate);
  if (options.augmentation) {
    message.set_augmentation(ToWire<v1::Augmentation>(*options.augmentation));
  }
  if (options.mirror) message.set_mirror(*options.mirror);
  *message.mutable_distortion() = WriteDistortion(options.distortion);
  message.set_seed(options.seed);
  if (options.memory_mib) message.set_memory_mib(*options.memory_mib);
  if (options.hold_back) message.set_hold_back(*options.hold_back);
  *message.mutable_soft() = WriteSoftOptions(options.soft);
  return message;
}

absl::StatusOr<TrainOptions> FromProto(const v1::TrainingOptions& message) {
  TrainOptions options;
  if (!ReadChoice<FeatureFamily>(message.features(), options.features)) {
    return absl::InvalidArgumentError("features must be channels, Haar, LBP or patches");
  }
  if (!ReadChoice<HaarMode>(message.haar_mode(), options.haar_mode) ||
      !ReadChoice<SoftRecipe>(message.soft().recipe(), options.soft.recipe) ||
      !ReadChoice<Loss>(message.loss(), options.loss) ||
      !ReadChoice<Augmentation>(message.augmentation(), options.augmentation)) {
    return absl::InvalidArgumentError(
        "haar_mode, recipe, loss or augmentation has an unknown value");
  }
  options.label = message.label();
  if (message.has_window()) options.window = FromProto(message.window());
  if (message.has_positives()) options.positives = message.positives();
  if (message.has_negatives()) options.negatives = message.negatives();
  if (message.has_stages()) options.stages = message.stages();
  if (message.has_acceptance_ratio_break()) {
    options.acceptance_ratio_break = message.acceptance_ratio_break();
  }
  if (message.has_min_hit_rate()) options.min_hit_rate = message.min_hit_rate();
  if (message.has_max_false_alarm_rate()) {
    options.max_false_alarm_rate = message.max_false_alarm_rate();
  }
  if (message.has_max_weak_count()) options.max_weak_count = message.max_weak_count();
  if (message.has_max_depth()) options.max_depth = message.max_depth();
  if (message.has_weight_trim_rate()) options.weight_trim_rate = message.weight_trim_rate();
  if (message.has_mirror()) options.mirror = message.mirror();
  options.distortion = ReadDistortion(message.distortion());
  if (message.has_seed()) options.seed = message.seed();
  if (message.has_memory_mib()) options.memory_mib = message.memory_mib();
  if (message.has_hold_back()) options.hold_back = message.hold_back();
  ReadSoftOptions(message.soft(), options.soft);
  return options;
}

v1::TrainingReport ToProto(const TrainReport& report) {
  v1::TrainingReport message;
  *message.mutable_settings() = ToProto(report.settings);
  message.set_examples(report.examples);
  message.set_backgrounds(report.backgrounds);
  for (const StageReport& stage : report.stages) {
    v1::StageReport& added = *message.add_stages();
    added.set_positives_kept(stage.positives_kept);
    added.set_positives_consumed(stage.positives_consumed);
    added.set_negatives(stage.negatives);
    added.set_windows_scanned(stage.windows_scanned);
    added.set_acceptance_ratio(stage.acceptance_ratio);
    added.set_seconds(stage.seconds);
    for (const RoundReport& round : stage.rounds) {
      v1::RoundReport& row = *added.add_rounds();
      row.set_hit_rate(round.hit_rate);
      row.set_false_alarm_rate(round.false_alarm_rate);
    }
  }
  for (const std::string& warning : report.warnings) message.add_warnings(ValidUtf8(warning));
  if (report.stop_reason) message.set_stop_reason(ToWire<v1::StopReason>(*report.stop_reason));
  message.set_stop_message(ValidUtf8(report.stop_message));
  if (report.held_back) *message.mutable_held_back() = ToProto(*report.held_back);
  return message;
}

TrainReport FromProto(const v1::TrainingReport& message) {
  TrainReport report;
  report.settings = FromProto(message.settings()).value_or(TrainOptions{});
  report.examples = message.examples();
  report.backgrounds = message.backgrounds();
  for (const v1::StageReport& stage : message.stages()) {
    StageReport& added = report.stages.emplace_back();
    added.positives_kept = stage.positives_kept();
    added.positives_consumed = stage.positives_consumed();
    added.negatives = stage.negatives();
    added.windows_scanned = stage.windows_scanned();
    added.acceptance_ratio = stage.acceptance_ratio();
    added.seconds = stage.seconds();
    for (const v1::RoundReport& round : stage.rounds()) {
      added.rounds.push_back({round.hit_rate(), round.false_alarm_rate()});
    }
  }
  report.warnings.assign(message.warnings().begin(), message.warnings().end());
  ReadChoice<StopReason>(message.stop_reason(), report.stop_reason);
  report.stop_message = message.stop_message();
  if (message.has_held_back()) report.held_back = FromProto(message.held_back());
  return report;
}

v1::TrainingProgress ToProto(const TrainProgress& progress) {
  v1::TrainingProgress message;
  message.set_phase(ToWire<v1::TrainingPhase>(progress.phase));
  message.set_stage(progress.stage);
  message.set_done(progress.done);
  message.set_total(progress.total);
  message.set_windows_per_second(progress.windows_per_second);
  if (progress.seconds_left) message.set_seconds_left(*progress.seconds_left);
  return message;
}

TrainProgress FromProto(const v1::TrainingProgress& message) {
  TrainProgress progress;
  ReadChoice<TrainPhase>(message.phase(), progress.phase);
  progress.stage = message.stage();
  progress.done = message.done();
  progress.total = message.total();
  progress.windows_per_second = message.windows_per_second();
  if (message.has_seconds_left()) progress.seconds_left = message.seconds_left();
  return progress;
}

}  // namespace cascade::wire
