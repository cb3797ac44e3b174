#include "cascade/train/survey.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/train/backgrounds.h"

namespace cascade {
namespace {

// So many crops show the shape of all.
constexpr size_t kCropsMeasured = 64;
// With no more crops than this, and nothing else, each is taken for a picture of a flat object.
constexpr size_t kMaxDistortedCrops = 5;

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
  survey.shapes.push_back(*survey.vec_size);
  return vec->count;
}

void DeriveSettings(const Survey& survey, Plan& plan) {
  TrainOptions& settings = plan.settings;
  if (survey.labels.size() == 1 && settings.label.empty()) settings.label = *survey.labels.begin();
  if (survey.labels.size() > 1) {
    plan.warnings.push_back(absl::StrFormat(
        "Objects with %d different labels are learnt as one kind; name a label to learn it alone.",
        survey.labels.size()));
  }
  if (!settings.augmentation) {
    const bool few_crops = survey.crops == plan.examples && survey.crops <= kMaxDistortedCrops;
    settings.augmentation = survey.vec_size ? Augmentation::kNone
                            : few_crops     ? Augmentation::kDistort
                                            : Augmentation::kJitter;
  }
  settings.mirror = settings.mirror.value_or(settings.augmentation == Augmentation::kJitter);
}

}  // namespace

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
      if (survey.crops % (1 + crops / kCropsMeasured) == 0) {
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
  if (survey.shapes.empty()) {
    return absl::InvalidArgumentError("no example is a picture that can be decoded");
  }
  DeriveSettings(survey, plan);
  return survey;
}

double Quantile(std::vector<double> values, double share) {
  const auto at = values.begin() + static_cast<size_t>(share * values.size());
  std::ranges::nth_element(values, at);
  return *at;
}

double MedianAspect(const std::vector<Size>& shapes) {
  std::vector<double> aspects(shapes.size());
  std::ranges::transform(shapes, aspects.begin(),
                         [](Size it) { return 1.0 * it.width / it.height; });
  return Quantile(std::move(aspects), 0.5);
}

}  // namespace cascade
