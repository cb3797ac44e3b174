#include "cascade/train/plan.h"

#include <algorithm>
#include <cmath>
#include <string>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/train/stage_trainer.h"
#include "cascade/train/survey.h"

namespace cascade {
namespace {

constexpr size_t kMebibyte = 1 << 20;
constexpr size_t kDefaultMemory = 448 * kMebibyte;
// Without a budget from the user, a job that needs more than this is taken for a mistake.
constexpr size_t kMaxDefaultMemory = 4096 * kMebibyte;

// The median shape. A scan finds nothing smaller than the window, so it shrinks for small objects.
Size WindowFor(const std::vector<Size>& shapes) {
  std::vector<double> areas(shapes.size());
  std::ranges::transform(shapes, areas.begin(), &Size::area);
  const double aspect = MedianAspect(shapes);
  const double area = std::clamp(Quantile(areas, 0.05), 400.0, 700.0);
  const auto side = [](double length) {
    return static_cast<int>(std::lround(std::clamp<double>(length, 9, kMaxTrainWindowSide)));
  };
  const int shorter = side(std::sqrt(area / std::max(aspect, 1 / aspect)));
  return aspect >= 1 ? Size{side(shorter * aspect), shorter}
                     : Size{shorter, side(shorter / aspect)};
}

void DeriveCounts(Plan& plan) {
  TrainOptions& settings = plan.settings;
  settings.max_depth = settings.max_depth.value_or(1);
  settings.stages = settings.stages.value_or(20);

  const bool endless = settings.augmentation != Augmentation::kNone;
  const size_t plain = plan.examples * (*settings.mirror ? 2 : 1);
  size_t positives = std::clamp<size_t>(plain, endless ? 4000 : 1, 10'000);
  if (settings.positives) positives = *settings.positives;
  if (!endless && positives > plain) {
    plan.warnings.push_back(absl::StrFormat(
        "%d positives a stage were asked for and the data has %d, so all of those are used.",
        positives, plain));
    positives = plain;
  }
  settings.positives = positives;
  settings.negatives = settings.negatives.value_or(std::max<size_t>(positives, 4000));

  const double surviving = std::pow(settings.min_hit_rate, *settings.stages);
  plan.positive_stock = endless ? static_cast<size_t>(positives * std::min(1.5 / surviving, 4.0))
                                : std::min(plain, 4 * positives + 10'000);
}

absl::Status ShareMemory(Plan& plan) {
  TrainOptions& settings = plan.settings;
  // Beside its pixels, a sample has an entry in several lists.
  const size_t samples =
      (plan.positive_stock + *settings.negatives) * (settings.window->area() + 128);
  const size_t least = samples + StageTrainer::LeastBytes(settings);
  const size_t most = samples + StageTrainer::MostBytes(settings);
  const size_t budget = settings.memory_mib ? *settings.memory_mib * kMebibyte
                                            : std::clamp(most + kDefaultMemory / 2, kDefaultMemory,
                                                         kMaxDefaultMemory);
  settings.memory_mib = (budget + kMebibyte - 1) / kMebibyte;
  if (least > budget) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "%d positives and %d negatives of %dx%d need %d MiB, and the memory budget is %d MiB; "
        "raise it, or use a smaller window or fewer samples",
        *settings.positives, *settings.negatives, settings.window->width, settings.window->height,
        least / kMebibyte + 1, *settings.memory_mib));
  }
  // Bins come first: they are read for every tree, a photo at most a few times a stage.
  plan.stage_bytes = std::min(most, budget) - samples;
  plan.photo_cache_bytes = budget - std::min(most, budget);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Dataset& dataset, const ItemReader& read,
                              const TrainOptions& options) {
  Plan plan{options};
  CASCADE_ASSIGN_OR_RETURN(const Survey survey, SurveyExamples(dataset, read, plan));
  TrainOptions& settings = plan.settings;
  if (survey.vec_size) settings.window = plan.vec_size = survey.vec_size;
  if (!settings.window) settings.window = WindowFor(survey.shapes);
  DeriveCounts(plan);
  CASCADE_RETURN_IF_ERROR(ValidateTrainOptions(settings));
  CASCADE_RETURN_IF_ERROR(ShareMemory(plan));
  return plan;
}

}  // namespace cascade
