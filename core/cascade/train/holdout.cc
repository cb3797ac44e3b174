#include "cascade/train/holdout.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cascade/base/status_macros.h"
#include "cascade/boost/random.h"
#include "cascade/eval/evaluate.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/streams.h"

namespace cascade {
namespace {

size_t CountExamples(const Item& item, const std::string& label) {
  return std::ranges::count_if(item.objects,
                               [&](const Object& it) { return IsExample(it, label); });
}

// Some of a dataset's items, as a dataset.
struct Part {
  Dataset dataset;
  std::vector<size_t> places;

  ItemReader Reader(const ItemReader& read) const {
    return [this, &read](size_t index) { return read(places[index]); };
  }
};

}  // namespace

std::vector<bool> ChooseHeldBack(const Dataset& dataset, const TrainOptions& settings) {
  std::array<std::vector<size_t>, 3> kinds;
  for (const size_t index :
       Random({settings.seed, kHoldBackStream}).Permutation(dataset.items.size())) {
    const Item& item = dataset.items[index];
    if (item.kind == ItemKind::kVec) continue;
    kinds[item.kind == ItemKind::kCrop ? 2 : CountExamples(item, settings.label) > 0].push_back(
        index);
  }
  std::vector<bool> held(dataset.items.size());
  for (const std::vector<size_t>& kind : kinds) {
    const auto count = static_cast<size_t>(kind.size() * *settings.hold_back + 1e-9);
    for (size_t i = 0; i < count; ++i) held[kind[i]] = true;
  }
  return held;
}

absl::StatusOr<TrainResult> TrainAndMeasure(const Dataset& dataset, const ItemReader& read,
                                            TrainOptions options, const TrainHooks& hooks,
                                            const TrainFunction& train) {
  size_t boxes = 0;
  for (const Item& item : dataset.items) boxes += CountExamples(item, options.label);
  options.hold_back = options.hold_back.value_or(DefaultHoldBack(boxes));
  const std::vector<bool> held = ChooseHeldBack(dataset, options);
  Part kept;
  Part aside;
  for (size_t index = 0; index < held.size(); ++index) {
    const Item& item = dataset.items[index];
    Part& part = held[index] && item.kind == ItemKind::kPhoto ? aside : kept;
    part.places.push_back(index);
    Item& copy = part.dataset.items.emplace_back(item);
    std::erase_if(copy.objects, [&](const Object& it) { return HasOtherLabel(it, options.label); });
  }
  if (!CheckEvaluation(aside.dataset, {}).ok()) {
    options.hold_back = 0;
    return train(dataset, read, options, /*trial=*/false);
  }

  // The trial comes second, so that it is the real model's stages that are shown, kept and resumed.
  CASCADE_ASSIGN_OR_RETURN(TrainResult result, train(dataset, read, options, /*trial=*/false));
  // A threshold for the whole model would not suit its first stages.
  if (result.report.stop_reason == StopReason::kStopped) return result;
  if (hooks.on_progress) {
    hooks.on_progress({.phase = TrainPhase::kEvaluating, .total = std::ssize(aside.places)});
  }
  const auto evaluation = [&]() -> absl::StatusOr<Evaluation> {
    CASCADE_ASSIGN_OR_RETURN(const TrainResult trial,
                             train(kept.dataset, kept.Reader(read), options, /*trial=*/true));
    if (ShouldStop(hooks.stop) || !trial.model) return absl::CancelledError("training was stopped");
    return Evaluate(Scanner(*trial.model), aside.dataset, aside.Reader(read),
                    {.detect = {.stop = hooks.stop}, .max_mistakes = 0});
  }();
  // A file that cannot be read now may be readable at the next try, which must give the same bytes.
  if (!absl::IsInvalidArgument(evaluation.status()) && !ShouldStop(hooks.stop)) {
    CASCADE_RETURN_IF_ERROR(evaluation.status());
  }
  if (!evaluation.ok()) {
    result.report.warnings.push_back("The model could not be measured, so it has no threshold: " +
                                     std::string(evaluation.status().message()) + ".");
    return result;
  }
  result.report.held_back = evaluation->figures;
  if (const auto& best = evaluation->figures.best_f1) {
    ModelSpec spec = result.model->spec();
    spec.min_score = best->threshold;
    CASCADE_ASSIGN_OR_RETURN(result.model, Model::Create(std::move(spec)));
  }
  return result;
}

}  // namespace cascade
