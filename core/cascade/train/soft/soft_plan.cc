#include "cascade/train/soft/soft_plan.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/detect/scan_image.h"
#include "cascade/image/decode.h"
#include "cascade/train/holdout.h"
#include "cascade/train/survey.h"

namespace cascade {
namespace {

constexpr int kDefaultMemoryMib = 640;
constexpr size_t kExamplesForDeeperTrees = 500;
// So many files of each kind show whether the data has colour.
constexpr size_t kColourProbes = 6;

template <class T>
void Default(std::optional<T>& option, std::type_identity_t<T> value) {
  option = option.value_or(value);
}

// The examples' median shape with about this area, in whole cells. A long one gets up to twice the
// area, so that its shorter side still shows some detail.
Size ShapeWithArea(const std::vector<Size>& shapes, double area) {
  const double aspect = MedianAspect(shapes);
  const auto side = [](double length) {
    return 2 *
           static_cast<int>(std::lround(std::clamp<double>(length, 8, kMaxTrainWindowSide) / 2));
  };
  const double fitting = std::sqrt(area / std::max(aspect, 1 / aspect));
  const int shorter = side(std::clamp(20.0, fitting, std::numbers::sqrt2 * fitting));
  return aspect >= 1 ? Size{side(shorter * aspect), shorter}
                     : Size{shorter, side(shorter / aspect)};
}

void DerivePaperSettings(const Survey& survey, TrainOptions& settings) {
  PatchOptions& patches = settings.soft.patches;
  // The paper's 128x48 is for cars; other shapes get its area.
  const Size shape = ShapeWithArea(survey.shapes, 128 * 48);
  const bool like_a_car = shape.width >= 2 * shape.height && shape.width <= 4 * shape.height;
  Default(settings.window, like_a_car ? Size{128, 48} : shape);
  Default(patches.crop, {settings.window->width + 72, settings.window->height + 80});
  Default(patches.dictionary_images, 8);
  Default(patches.min_side, std::min(9, patches.max_side.value_or(9)));
  Default(patches.max_side, std::max(25, *patches.min_side));
  Default(patches.blur, 7);
  Default(patches.background_peaks, 30);
  Default(patches.hamming_taps, 35);
  Default(settings.soft.trees, 120);
  Default(settings.soft.shrinkage, 1);
  settings.stages = 1;
  settings.hold_back = 0;
  settings.augmentation = Augmentation::kNone;
  settings.mirror = false;
}

void DerivePatchSettings(const Survey& survey, TrainOptions& settings) {
  PatchOptions& patches = settings.soft.patches;
  Default(settings.window, ShapeWithArea(survey.shapes, 64 * 24));
  Default(patches.dictionary_images, 32);
  Default(patches.min_side, std::min(5, patches.max_side.value_or(5)));
  Default(patches.max_side, std::max(13, *patches.min_side));
  Default(patches.blur, 3);
  Default(settings.soft.trees, 300);
  Default(settings.soft.shrinkage, 0.4);
  Default(settings.stages, 3);
  Default(settings.positives, 1500);
  Default(settings.negatives, 6000);
}

void DeriveChannelSettings(const Survey& survey, size_t examples, TrainOptions& settings) {
  // A larger model pays as the examples grow from 200 to 1,600.
  const double growth = std::clamp(std::log2(examples / 200.0) / 3, 0.0, 1.0);
  Default(settings.window, ShapeWithArea(survey.shapes, std::pow(24 + 20 * growth, 2)));
  Default(settings.max_depth, examples >= kExamplesForDeeperTrees ? 3 : 2);
  Default(settings.soft.trees, 64 * static_cast<int>(std::lround(8 + 8 * growth)));
  Default(settings.soft.shrinkage, 0.15);
  Default(settings.stages, 4);
  Default(settings.positives, std::clamp<size_t>(2 * examples, 4000, 16'000));
  Default(settings.negatives, std::max<int>(12'000, 2 * *settings.positives));
}

// Boxes say how small the object gets. Crops do not, since they were resized, so they get more
// room.
Size SmallestObject(const Survey& survey, const TrainOptions& settings, bool has_boxes) {
  const Size object = *settings.window;
  std::vector<double> scales(survey.shapes.size());
  std::ranges::transform(survey.shapes, scales.begin(),
                         [&](Size shape) { return std::sqrt(1.0 * shape.area() / object.area()); });
  double scale =
      has_boxes ? 0.65 * Quantile(scales, 0.05) : std::min(0.55 * Quantile(scales, 0.05), 1.0);
  if (settings.soft.recipe == SoftRecipe::kPaper ||
      settings.augmentation == Augmentation::kDistort) {
    scale = 1;
  }
  scale = std::max(scale, 0.4);
  return {static_cast<int>(std::lround(object.width * scale)),
          static_cast<int>(std::lround(object.height * scale))};
}

ModelSpec BlankModel(const TrainOptions& settings, bool has_context) {
  const Size object = *settings.window;
  const Size least = *settings.soft.min_size;
  ModelSpec spec{.window = object, .label = settings.label};
  SoftScan& scan = spec.scan.emplace();
  scan.min_scale = std::clamp(static_cast<float>(std::sqrt(1.0 * least.area() / object.area())),
                              kMinScale, 1e4F);
  scan.overhang = 0.2F;
  int context = 0;
  if (settings.features == FeatureFamily::kChannels) {
    spec.features = std::vector<ChannelFeature>();
    // A crop has nothing round it. The window then keeps off its edge, where jitter would show it.
    const double cells = std::sqrt(object.area()) / kCellSide;
    context = kCellSide * static_cast<int>(std::lround(cells * (has_context ? 0.15 : -0.08)));
    context = std::max(context, kCellSide - std::min(object.width, object.height) / 2 / 2 * 2);
    spec.window = {(object.width + 2 * context + 1) / 2 * 2,
                   (object.height + 2 * context + 1) / 2 * 2};
  } else {
    spec.features = std::vector<PatchFeature>();
    scan.scale_factor = 1.12F;
  }
  scan.object = {context, context, object.width, object.height};
  if (settings.soft.recipe == SoftRecipe::kPaper) {
    scan.max_scale = scan.min_scale;
    scan.overhang = 0.5;
    scan.hamming_taps = *settings.soft.patches.hamming_taps;
  }
  return spec;
}

// Whether most of a few of these items, spread over all, have colour.
absl::StatusOr<bool> HaveColour(const std::vector<size_t>& items, const ItemReader& read) {
  const size_t probes = std::min(kColourProbes, items.size());
  size_t coloured = 0;
  for (size_t probe = 0; probe < probes; ++probe) {
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(items[probe * items.size() / probes]));
    const absl::StatusOr<Image> image = DecodeImage(bytes, PixelFormat::kRgb);
    coloured += image.ok() && ScanImage(*image, {.colour = true}).has_colour();
  }
  return 2 * coloured > probes;
}

// Both classes must have it: if only one did, colour itself would tell them apart.
absl::StatusOr<bool> UsesColour(const Dataset& dataset, const ItemReader& read, const Plan& plan) {
  if (plan.settings.features != FeatureFamily::kChannels ||
      plan.settings.augmentation == Augmentation::kDistort) {
    return false;
  }
  std::vector<size_t> items(plan.sources.size());
  std::ranges::transform(plan.sources, items.begin(), &ExampleSource::item);
  CASCADE_ASSIGN_OR_RETURN(const bool examples, HaveColour(items, read));
  if (!examples) return false;
  items.clear();
  for (size_t index = 0; index < dataset.items.size(); ++index) {
    if (dataset.items[index].kind == ItemKind::kPhoto) items.push_back(index);
  }
  return HaveColour(items, read);
}

absl::Status ShareMemory(SoftPlan& plan) {
  TrainOptions& settings = plan.settings;
  const PatchOptions& patches = settings.soft.patches;
  const size_t values = settings.features == FeatureFamily::kChannels
                            ? plan.blank.window.area() / (kCellSide * kCellSide) * kChannels
                            : *patches.dictionary_images * *patches.points * kPatchFilters;
  const size_t negatives = settings.negatives.value_or((plan.examples + plan.held_back.size()) *
                                                       patches.background_peaks.value_or(0));
  // Samples stand once by sample and once by feature; new negatives wait in the second's place.
  const size_t samples =
      2 * (settings.positives.value_or(plan.examples) + negatives) * (values + 64);
  const int least_mib = static_cast<int>(samples >> 20) + 1;
  Default(settings.memory_mib, std::clamp(least_mib + 128, kDefaultMemoryMib, 4096));
  if (least_mib > *settings.memory_mib) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the samples need %d MiB, and the memory budget is %d MiB; raise it, or use a smaller "
        "window or fewer samples",
        least_mib, *settings.memory_mib));
  }
  plan.photo_cache_bytes = static_cast<size_t>(*settings.memory_mib - least_mib) << 20;
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SoftPlan> MakeSoftPlan(const Dataset& dataset, const ItemReader& read,
                                      const TrainOptions& options) {
  SoftPlan plan{{options}};
  TrainOptions& settings = plan.settings;
  // Here the window is not the size of a .vec's samples, and they are jittered like any crops.
  settings.window.reset();
  CASCADE_ASSIGN_OR_RETURN(const Survey survey, SurveyExamples(dataset, read, plan));
  settings.window = options.window;
  if (!options.augmentation && settings.augmentation == Augmentation::kNone) {
    settings.augmentation = Augmentation::kJitter;
    settings.mirror = options.mirror.value_or(true);
  }

  if (settings.features == FeatureFamily::kChannels) {
    DeriveChannelSettings(survey, plan.examples, settings);
  } else {
    (settings.soft.recipe == SoftRecipe::kPaper ? DerivePaperSettings : DerivePatchSettings)(
        survey, settings);
    Default(settings.soft.patches.points, 20);
    settings.max_depth = 1;
  }
  size_t boxes = 0;
  size_t can_hold_back = 0;
  for (const auto& [item, count] : plan.sources) {
    boxes += dataset.items[item].kind == ItemKind::kPhoto ? count : 0;
    can_hold_back += dataset.items[item].kind != ItemKind::kVec ? count : 0;
  }
  const bool has_boxes = 2 * boxes >= plan.examples;
  Default(settings.soft.min_size, SmallestObject(survey, settings, has_boxes));
  Default(settings.hold_back, DefaultHoldBack(can_hold_back));
  plan.blank = BlankModel(settings, has_boxes || settings.augmentation == Augmentation::kDistort);
  plan.positive_stock = settings.positives.value_or(0);
  if (settings.augmentation == Augmentation::kNone) {
    plan.positive_stock = std::min(plan.positive_stock, plan.examples * (*settings.mirror ? 2 : 1));
  }
  plan.held_back = ChooseHeldBack(dataset, settings);
  CASCADE_ASSIGN_OR_RETURN(plan.colour, UsesColour(dataset, read, plan));
  CASCADE_RETURN_IF_ERROR(ShareMemory(plan));
  return plan;
}

}  // namespace cascade
