#include "cascadectl/train_flags.h"

namespace cascade::cli {

namespace {

void AddSoftFlags(Command& command, SoftOptions& soft) {
  command.Flag("--trees", "N", soft.trees, "Channels, patches: in the finished model");
  command.Flag("--shrinkage", "F", soft.shrinkage, "Channels, patches: scales every leaf");
  command.Flag("--min-size", "WxH", soft.min_size,
               "Channels, patches: the smallest object to look for. Default: from the examples");
  command.Choice<SoftRecipe>("--recipe", {"default", "paper"}, soft.recipe,
                             "Patches: `paper` is the published method");
  PatchOptions& patches = soft.patches;
  command.Flag("--dictionary-images", "N", patches.dictionary_images,
               "Patches: the examples that they are cut from");
  command.Flag("--patch-points", "N", patches.points, "Patches: the places in each of those");
  command.Flag("--min-patch", "N", patches.min_side, "Patches: the least side; odd");
  command.Flag("--max-patch", "N", patches.max_side, "Patches: the largest side; odd");
  command.Flag("--patch-blur", "N", patches.blur, "Patches: the radius of a feature map's blur");
  command.Flag("--crop", "WxH", patches.crop, "Paper: the part used round each example");
  command.Flag("--background-peaks", "N", patches.background_peaks, "Paper: negatives from a crop");
  command.Flag("--hamming-taps", "N", patches.hamming_taps, "Paper: smooths the thresholded map");
}

}  // namespace

void AddTrainFlags(Command& command, TrainOptions& options) {
  command.Choice<FeatureFamily>("--features", {"haar", "lbp", "hog", "patches", "channels"},
                                options.features,
                                "Default: channels, the most accurate; OpenCV loads haar and lbp");
  // HOG is known, so that asking for it gets its reason, but it is not offered.
  command.arguments.back().value_name = "channels|haar|lbp|patches";
  command.Choice<HaarMode>("--haar-mode", {"basic", "core", "all"}, options.haar_mode,
                           "Which Haar features to choose from. Default: basic");
  command.Flag("--window", "WxH", options.window,
               "The object's size in the model. Default: from the examples");
  command.Flag("--stages", "N", options.stages,
               "The most stages; for channels and patches, rounds");
  command.Flag("--stage-positives", "N", options.positives, "Positive samples for each stage");
  command.Flag("--stage-negatives", "N", options.negatives, "Negative samples for each stage");
  command.Choice<Loss>("--boost", {"discrete", "real", "logit", "gentle"}, options.loss,
                       "The kind of AdaBoost. Default: gentle");
  command.Flag("--min-hit-rate", "F", options.min_hit_rate, "Of each stage. Default: 0.995");
  command.Flag("--max-false-alarm-rate", "F", options.max_false_alarm_rate,
               "Of each stage. Default: 0.5");
  command.Flag("--max-weak-count", "N", options.max_weak_count, "Trees a stage. Default: 100");
  command.Flag("--max-depth", "N", options.max_depth,
               "Of each tree. Default: 1; for channels 2 or 3");
  command.Flag("--weight-trim-rate", "F", options.weight_trim_rate, "Default: 0.95");
  command.Flag("--acceptance-ratio-break", "F", options.acceptance_ratio_break,
               "Stop once so small a share of background windows passes");
  command.Choice<Augmentation>("--augment", {"none", "jitter", "distort"}, options.augmentation,
                               "How to make more positives. Default: from the examples");
  command.Flag("--mirror", "yes|no", options.mirror, "Whether mirror images are examples too");
  command.Flag("--seed", "N", options.seed, "The same seed gives the same model. Default: 1");
  command.Flag("--memory", "MIB", options.memory_mib, "The job's memory budget");
  command.Flag(
      "--hold-back", "F", options.hold_back,
      "The share of the data that measures the model and sets its threshold. Default: 0.2");
  AddSoftFlags(command, options.soft);
}

}  // namespace cascade::cli
