#include "cascade/train/plan.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <string>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/stage_trainer.h"

namespace cascade {
namespace {

constexpr size_t kMebibyte = 1 << 20;
constexpr size_t kDefaultMemory = 448 * kMebibyte;
// Without a budget from the user, a job that needs more than this is taken for a mistake.
constexpr size_t kMaxDefaultMemory = 4096 * kMebibyte;
// So many crops show the shape of all.
constexpr size_t kCropsMeasured = 64;
// With no more crops than this, and nothing else, each is taken for a picture of a flat object.
constexpr size_t kMaxDistortedCrops = 5;

// What the examples are like.
struct Survey {
  std::vector<Size> shapes;
  std::optional<Size> vec_size;
  std::set<std::string> labels;
  size_t crops = 0;
};

absl::StatusOr<size_t> SurveyVec(const Item& item, const std::string& bytes, Survey& survey,
                                 Plan& plan) {
  const absl::StatusOr<VecInfo> vec = InspectVec(bytes);
  if (!vec.ok()) {
    return absl::InvalidArgumentError(absl::StrCat(item.name, ": ", vec.status().message()));
  }
  if (!survey.vec_size) survey.vec_size = plan.settings.window.value_or(vec->size);
  if (survey.vec_size->area() != vec->size.area()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the window is %dx%d, but the samples of %s have %d pixels and look like %dx%d",
        survey.vec_size->width, survey.vec_size->height, item.name, vec->size.area(),
        vec->size.width, vec->size.height));
  }
  if (vec->declared != vec->count) {
    plan.warnings.push_back(absl::StrFormat("%s holds %d samples, though its header says %d.",
                                            item.name, vec->count, vec->declared));
  }
  return vec->count;
}

absl::StatusOr<Survey> SurveyExamples(const Dataset& dataset, const ItemReader& read, Plan& plan) {
  Survey survey;
  const size_t crops = std::ranges::count(dataset.items, ItemKind::kCrop, &Item::kind);
  for (size_t index = 0; index < dataset.items.size(); ++index) {
    const Item& item = dataset.items[index];
    size_t count = 0;
    if (item.kind == ItemKind::kVec) {
      CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(index));
      CASCADE_ASSIGN_OR_RETURN(count, SurveyVec(item, bytes, survey, plan));
    } else if (item.kind == ItemKind::kCrop) {
      count = 1;
      if (!plan.settings.window && survey.crops % (1 + crops / kCropsMeasured) == 0) {
        CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(index));
        if (const auto crop = DecodeImage(bytes); crop.ok()) survey.shapes.push_back(crop->size());
      }
      ++survey.crops;
    } else {
      for (const Object& object : item.objects) {
        if (!IsExample(object, plan.settings.label)) continue;
        ++count;
        survey.labels.insert(object.label);
        if (!object.box.empty()) survey.shapes.push_back(object.box.size());
      }
    }
    if (count > 0) plan.sources.push_back({index, count});
    plan.examples += count;
  }
  return survey;
}

double Quantile(std::vector<double> values, double share) {
  const auto at = values.begin() + static_cast<size_t>(share * values.size());
  std::ranges::nth_element(values, at);
  return *at;
}

// The median shape. A scan finds nothing smaller than the window, so it shrinks for small objects.
Size WindowFor(const std::vector<Size>& shapes) {
  std::vector<double> aspects;
  std::vector<double> areas;
  for (const Size shape : shapes) {
    aspects.push_back(1.0 * shape.width / shape.height);
    areas.push_back(static_cast<double>(shape.area()));
  }
  const double aspect = Quantile(aspects, 0.5);
  const double area = std::clamp(Quantile(areas, 0.05), 400.0, 700.0);
  const auto side = [](double length) {
    return static_cast<int>(std::lround(std::clamp<double>(length, 9, kMaxTrainWindowSide)));
  };
  const int shorter = side(std::sqrt(area / std::max(aspect, 1 / aspect)));
  return aspect >= 1 ? Size{side(shorter * aspect), shorter}
                     : Size{shorter, side(shorter / aspect)};
}

void DeriveCounts(const Survey& survey, Plan& plan) {
  TrainOptions& settings = plan.settings;
  if (!settings.augmentation) {
    const bool few_crops = survey.crops == plan.examples && survey.crops <= kMaxDistortedCrops;
    settings.augmentation = survey.vec_size ? Augmentation::kNone
                            : few_crops     ? Augmentation::kDistort
                                            : Augmentation::kJitter;
  }
  settings.mirror = settings.mirror.value_or(settings.augmentation == Augmentation::kJitter);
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
  if (survey.vec_size) settings.window = survey.vec_size;
  if (!settings.window) {
    if (survey.shapes.empty()) {
      return absl::InvalidArgumentError("no example is a picture that can be decoded");
    }
    settings.window = WindowFor(survey.shapes);
  }
  if (survey.labels.size() == 1 && settings.label.empty()) settings.label = *survey.labels.begin();
  if (survey.labels.size() > 1) {
    plan.warnings.push_back(absl::StrFormat(
        "Objects with %d different labels are learnt as one kind; name a label to learn it alone.",
        survey.labels.size()));
  }
  DeriveCounts(survey, plan);
  CASCADE_RETURN_IF_ERROR(ValidateTrainOptions(settings));
  CASCADE_RETURN_IF_ERROR(ShareMemory(plan));
  return plan;
}

}  // namespace cascade
