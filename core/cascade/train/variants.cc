#include "cascade/train/variants.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/samples.h"
#include "cascade/train/streams.h"
#include "cascade/train/warnings.h"

namespace cascade {
namespace {

// Distorted pictures are painted on parts of so many backgrounds.
constexpr size_t kSceneryPhotos = 48;
constexpr size_t kOddBoxesListed = 20;

// A grey part of a background for each slot; an empty one where that photo cannot be decoded.
absl::StatusOr<std::vector<Image>> CutScenery(const Plan& plan, Pictures& pictures, Size size) {
  const auto photos =
      std::span(pictures.photos()).first(std::min(kSceneryPhotos, pictures.photos().size()));
  std::vector<Image> scenery(plan.positive_stock);
  CASCADE_RETURN_IF_ERROR(pictures.ForEach(photos, [&](size_t i, size_t, const ScanImage& photo) {
    for (size_t slot = i; slot < scenery.size(); slot += photos.size()) {
      const uint64_t seed = Random({plan.settings.seed, kSceneryStream, slot}).Next();
      scenery[slot] = RandomPatch(photo.luma(), size, seed);
    }
    return absl::OkStatus();
  }));
  return scenery;
}

}  // namespace

absl::Status ForEachExample(const Plan& plan, Pictures& pictures,
                            const std::function<bool(size_t)>& wanted,
                            const std::function<void(const Example&)>& visit,
                            const std::function<void(size_t)>& on_progress) {
  std::vector<size_t> items;
  std::vector<size_t> firsts;
  for (size_t first = 0; const auto& [item, count] : plan.sources) {
    bool any = false;
    for (size_t index = first; index < first + count && !any; ++index) any = wanted(index);
    if (any) {
      items.push_back(item);
      firsts.push_back(first);
    }
    first += count;
  }
  const auto visit_picture = [&](size_t i, size_t number, const ScanImage& picture) {
    const Item& item = pictures.item(items[i]);
    const Size size = picture.luma().size();
    Example example{firsts[i] + number, items[i], picture, {0, 0, size.width, size.height}};
    example.is_crop = item.kind != ItemKind::kPhoto;
    if (example.is_crop && wanted(example.index)) visit(example);
    for (const Object& object : item.objects) {
      if (!IsExample(object, plan.settings.label)) continue;
      example.box = object.box;
      example.outline = object.outline;
      if (wanted(example.index)) visit(example);
      ++example.index;
    }
    return absl::OkStatus();
  };
  return pictures.ForEach(items, visit_picture, on_progress);
}

bool Fits(const Example& example, const Plan& plan) {
  // Soft models enlarge the image and look beyond its edge. The others stretch a crop to fit.
  const bool soft = IsSoft(plan.settings.features);
  if (example.is_crop && !soft) return true;
  const Box& box = example.box;
  const Size picture = example.picture.luma().size();
  const int64_t visible = Intersection(box, {0, 0, picture.width, picture.height}).area();
  if (box.empty() || 4 * visible < (soft ? 2 : 3) * box.area()) return false;
  const Size object = *plan.settings.window;
  const double scale = std::sqrt(1.0 * box.area() / object.area());
  const double stretch = scale * object.width / box.width;
  return scale >= (soft ? 0.25 : 0.5) && std::max(stretch, 1 / stretch) <= 1.5;
}

bool OddBoxes::Takes(const Example& example) {
  if (Fits(example, plan_)) return false;
  const Box& box = example.box;
  places_[example.index] = absl::StrFormat("%dx%d at %d,%d in %s", box.width, box.height, box.x,
                                           box.y, pictures_.item(example.item).name);
  return true;
}

void OddBoxes::List(std::vector<std::string>& warnings) && {
  std::erase(places_, "");
  const size_t count = places_.size();
  if (count == 0) return;
  places_.resize(std::min(count, kOddBoxesListed));
  const Size object = *plan_.settings.window;
  Warn(warnings,
       absl::StrFormat("%d of the boxes are far smaller than the model's %dx%d, far from "
                       "its shape or mostly outside their photo, and were left out: %s%s.",
                       count, object.width, object.height, absl::StrJoin(places_, ", "),
                       count > places_.size() ? " and more" : ""));
}

absl::Status ForEachVariant(const Plan& plan, Pictures& pictures, const Canvas& canvas,
                            ProgressMeter& meter, std::vector<std::string>& warnings,
                            const std::function<void(Variant)>& visit) {
  const TrainOptions& settings = plan.settings;
  std::vector<Image> scenery;
  if (settings.augmentation == Augmentation::kDistort) {
    CASCADE_ASSIGN_OR_RETURN(scenery, CutScenery(plan, pictures, canvas.size));
  }
  // The first slot of each example. A cascade without augmentation reads them in the data's order.
  std::vector<size_t> places =
      Random({settings.seed, kExampleOrderStream}).Permutation(plan.examples);
  if (settings.augmentation == Augmentation::kNone && !IsSoft(settings.features)) {
    std::iota(places.begin(), places.end(), 0);
  }
  const size_t sides = *settings.mirror ? 2 : 1;
  OddBoxes odd_boxes(plan, pictures);

  const auto vary = [&](const Example& example) {
    if (odd_boxes.Takes(example)) return;
    const ImageView luma = example.picture.luma();
    std::optional<Distorter> distorter;
    if (!scenery.empty()) {
      distorter.emplace(luma.Crop(Intersection(example.box, {0, 0, luma.width, luma.height})),
                        settings.distortion);
    }
    for (size_t slot = places[example.index]; slot < plan.positive_stock; slot += plan.examples) {
      const size_t number = slot / plan.examples;
      Variant variant{example, slot, Random({settings.seed, kVariantStream, slot}),
                      number % sides == 1, number >= sides};
      if (distorter) {
        if (scenery[slot].size().empty()) continue;
        variant.painted = std::move(scenery[slot]);
        distorter->Paint(*variant.painted, canvas.object, variant.random.Next());
      }
      visit(std::move(variant));
    }
  };
  CASCADE_RETURN_IF_ERROR(ForEachExample(
      plan, pictures, [&](size_t index) { return places[index] < plan.positive_stock; }, vary,
      [&](size_t done) { meter.Loading(done, plan.sources.size()); }));
  std::move(odd_boxes).List(warnings);
  return absl::OkStatus();
}

}  // namespace cascade
