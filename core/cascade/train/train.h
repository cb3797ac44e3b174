#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/base/stop_check.h"
#include "cascade/dataset/dataset.h"
#include "cascade/model/model.h"
#include "cascade/train/options.h"
#include "cascade/train/report.h"

namespace cascade {

// Any may be empty. But for `stop`, they are called on the thread that called Train.
struct TrainHooks {
  // Ends training with StopReason::kStopped and the stages finished so far.
  StopCheck stop;
  // Called up to ten times a second.
  std::function<void(const TrainProgress&)> on_progress;
  // Called once the settings are derived, and after each stage. `checkpoint` is empty until there
  // is a stage; it takes about 12 bytes a negative beside the model. An error ends Train with it.
  std::function<absl::Status(const TrainReport& report, std::string_view checkpoint)> on_report;
};

struct TrainResult {
  std::optional<Model> model;  // Unset only if stopped before the first stage was finished.
  TrainReport report;
};

// Checks the options, and that the dataset has examples and backgrounds for them. Reads no file,
// so it is quick enough for a request handler. Fails with INVALID_ARGUMENT, naming the cause.
CASCADE_EXPORT absl::Status CheckTraining(const Dataset& dataset, const TrainOptions& options);

// Trains a cascade on the threads of the caller's pool. Examples are crops, .vec samples and the
// objects of photos; negatives are the rest of the photos. The model's bytes depend on the data and
// the options alone, also when training goes on from the `checkpoint` of an earlier call with both
// the same. A picture that cannot be decoded is left out with a warning. Fails with
// INVALID_ARGUMENT if the options or the data allow no stage, FAILED_PRECONDITION if the checkpoint
// is damaged or belongs to another job (a channel or patch job then starts again instead), or the
// error of `read` or `on_report`.
CASCADE_EXPORT absl::StatusOr<TrainResult> Train(const Dataset& dataset, const ItemReader& read,
                                                 const TrainOptions& options,
                                                 const TrainHooks& hooks = {},
                                                 std::string_view checkpoint = {});

// The model of the stages that a checkpoint holds.
CASCADE_EXPORT absl::StatusOr<Model> ModelOfCheckpoint(std::string_view checkpoint);

}  // namespace cascade
