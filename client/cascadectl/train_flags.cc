#include "cascadectl/train_flags.h"

namespace cascade::cli {

void AddTrainFlags(Command& command, TrainOptions& options) {
  command.Choice<FeatureFamily>("--features", {"haar", "lbp"}, options.features, "Default: lbp");
  command.Choice<HaarMode>("--haar-mode", {"basic", "core", "all"}, options.haar_mode,
                           "Which Haar features to choose from. Default: basic");
  command.Flag("--window", "WxH", options.window,
               "The smallest object that the model finds. Default: from the examples");
  command.Flag("--stages", "N", options.stages, "The most stages");
  command.Flag("--stage-positives", "N", options.positives, "Positive samples for each stage");
  command.Flag("--stage-negatives", "N", options.negatives, "Negative samples for each stage");
  command.Choice<Loss>("--boost", {"discrete", "real", "logit", "gentle"}, options.loss,
                       "The kind of AdaBoost. Default: gentle");
  command.Flag("--min-hit-rate", "F", options.min_hit_rate, "Of each stage. Default: 0.995");
  command.Flag("--max-false-alarm-rate", "F", options.max_false_alarm_rate,
               "Of each stage. Default: 0.5");
  command.Flag("--max-weak-count", "N", options.max_weak_count, "Trees a stage. Default: 100");
  command.Flag("--max-depth", "N", options.max_depth, "Of each tree. Default: 1");
  command.Flag("--weight-trim-rate", "F", options.weight_trim_rate, "Default: 0.95");
  command.Flag("--acceptance-ratio-break", "F", options.acceptance_ratio_break,
               "Stop once so small a share of background windows passes");
  command.Choice<Augmentation>("--augment", {"none", "jitter", "distort"}, options.augmentation,
                               "How to make more positives. Default: from the examples");
  command.Flag("--mirror", "yes|no", options.mirror, "Whether mirror images are examples too");
  command.Flag("--seed", "N", options.seed, "The same seed gives the same model. Default: 1");
  command.Flag("--memory", "MIB", options.memory_mib, "The job's memory budget");
}

}  // namespace cascade::cli
