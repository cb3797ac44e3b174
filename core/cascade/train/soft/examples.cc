#include "cascade/train/soft/examples.h"

#include <algorithm>
#include <cmath>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/image/mat.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/samples.h"
#include "cascade/train/streams.h"
#include "cascade/train/warnings.h"

namespace cascade {
namespace {

// Distorted pictures are painted on parts of so many backgrounds.
constexpr size_t kSceneryPhotos = 48;
constexpr size_t kOddBoxesListed = 20;

// From the window to the picture, both with the origin at their top left corner.
cv::Matx33d ToPicture(const Pose& pose, const ModelSpec& spec) {
  const Box& object = spec.scan->object;
  const double across = pose.scale * pose.stretch * (pose.mirrored ? -1 : 1);
  const double down = pose.scale / pose.stretch;
  const double cosine = std::cos(pose.angle);
  const double sine = std::sin(pose.angle);
  return cv::Matx33d(cosine * across, -sine * down, pose.x, sine * across, cosine * down, pose.y, 0,
                     0, 1) *
         cv::Matx33d(1, 0, -object.x - object.width / 2.0, 0, 1, -object.y - object.height / 2.0, 0,
                     0, 1);
}

cv::Matx33d Zoom(double across, double down, double shift) {
  return {across, 0, shift, 0, down, shift, 0, 0, 1};
}

// Fills `out` with the part `area` of the window, from the octave that a scan would read.
void Warp(const Example& example, ScanImage::Plane plane, const Pose& pose, const ModelSpec& spec,
          const Box& area, const cv::Mat& out) {
  const double across = 1.0 * area.width / out.cols;
  const ScanImage::Octave octave = example.picture.Nearest(plane, pose.scale * across);
  const double shrink = octave.scale / (pose.scale * across);
  // OpenCV counts from the centres of pixels.
  const cv::Matx33d map = Zoom(shrink, shrink, -0.5) * ToPicture(pose, spec) *
                          Zoom(across, 1.0 * area.height / out.rows, area.x) * Zoom(1, 1, 0.5);
  // A scan repeats a photo's border. Round a crop that would be streaks which no real object has.
  cv::warpAffine(AsMat(octave.pixels), out, map.get_minor<2, 3>(0, 0), out.size(),
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP,
                 example.is_crop ? cv::BORDER_REFLECT : cv::BORDER_REPLICATE);
}

// As far off as a scan's grid of places and sizes is, and as objects are that nobody lined up.
void Jitter(const SoftPlan& plan, Random& random, Pose& pose) {
  // Patches are scanned at every pixel, and a stump on one bears less turning than a tree does.
  const double amount = plan.settings.features == FeatureFamily::kPatches ? 0.4 : 1;
  pose.x += random.Within(amount) * pose.scale;
  pose.y += random.Within(amount) * pose.scale;
  pose.scale *= 1 + random.Within(0.06);
  pose.stretch = 1 + random.Within(0.04);
  pose.angle = random.Within(0.14 * amount);
  const double least = plan.blank.scan->min_scale;
  if (least < 1 && random.Uniform() < 0.3) {
    pose.detail = std::min(least + random.Uniform() * (1 - least), pose.scale);
  }
}

// Grey parts of the backgrounds, each a window with its apron.
absl::StatusOr<std::vector<Image>> CutScenery(const SoftPlan& plan, Pictures& pictures, Size size) {
  const auto photos =
      std::span(pictures.photos()).first(std::min(kSceneryPhotos, pictures.photos().size()));
  std::vector<Image> scenery(*plan.settings.positives);
  CASCADE_RETURN_IF_ERROR(pictures.ForEach(photos, [&](size_t i, size_t, const ScanImage& photo) {
    for (size_t slot = i; slot < scenery.size(); slot += photos.size()) {
      const uint64_t seed = Random({plan.settings.seed, kSceneryStream, slot}).Next();
      scenery[slot] = RandomPatch(photo.luma(), size, seed);
    }
    return absl::OkStatus();
  }));
  return scenery;
}

WindowPixels PaintOn(Image scenery, const Distorter& distorter, const ModelSpec& spec, int apron,
                     bool mirrored, Random& random) {
  const Box& object = spec.scan->object;
  distorter.Paint(scenery, {apron + object.x, apron + object.y, object.width, object.height},
                  random.Next());
  WindowPixels pixels(spec.window, apron);
  AsMat(scenery).copyTo(AsMat(pixels.luma()));
  if (mirrored) cv::flip(AsMat(scenery), AsMat(pixels.luma()), 1);
  return pixels;
}

}  // namespace

absl::Status ForEachExample(const SoftPlan& plan, Pictures& pictures,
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
    example.held_back = plan.held_back[items[i]];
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

bool Fits(const Example& example, const SoftPlan& plan) {
  const Box& box = example.box;
  const Size picture = example.picture.luma().size();
  if (box.empty() ||
      Intersection(box, {0, 0, picture.width, picture.height}).area() * 2 < box.area()) {
    return false;
  }
  const Size object = *plan.settings.window;
  const double scale = std::sqrt(1.0 * box.area() / object.area());
  const double stretch = scale * object.width / box.width;
  return scale >= 0.25 && std::max(stretch, 1 / stretch) <= 1.5;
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

Pose PlainPose(const Example& example, const SoftPlan& plan) {
  const Box& box = example.box;
  const double across = 1.0 * box.width / plan.settings.window->width;
  const double down = 1.0 * box.height / plan.settings.window->height;
  const bool paper = plan.settings.soft.recipe == SoftRecipe::kPaper;
  return {box.x + box.width / 2.0, box.y + box.height / 2.0,
          paper ? std::max(across, down) : std::sqrt(across * down)};
}

Point InWindow(Point point, const Pose& pose, const ModelSpec& spec) {
  const cv::Vec3d placed = ToPicture(pose, spec).inv() * cv::Vec3d(point.x, point.y, 1);
  return {static_cast<float>(placed[0]), static_cast<float>(placed[1])};
}

WindowPixels CutWindow(const Example& example, const Pose& pose, const ModelSpec& spec, int apron) {
  WindowPixels pixels(spec.window, apron);
  const cv::Mat luma = AsMat(pixels.luma());
  const Box area{-apron, -apron, luma.cols, luma.rows};
  if (pose.detail < std::min(pose.scale, 1.0)) {
    const cv::Mat1b coarse(cvRound(luma.rows * pose.detail), cvRound(luma.cols * pose.detail));
    Warp(example, ScanImage::kLuma, pose, spec, area, coarse);
    cv::resize(coarse, luma, luma.size(), 0, 0, cv::INTER_LINEAR_EXACT);
  } else {
    Warp(example, ScanImage::kLuma, pose, spec, area, luma);
  }
  if (!example.picture.has_colour()) return pixels;
  for (const auto plane : {ScanImage::kCr, ScanImage::kCb}) {
    Image& chroma = pixels.chroma[plane - ScanImage::kCr];
    chroma = Image({spec.window.width / kCellSide, spec.window.height / kCellSide});
    Warp(example, plane, pose, spec, {0, 0, spec.window.width, spec.window.height}, AsMat(chroma));
  }
  return pixels;
}

absl::StatusOr<Positives> MakeSoftPositives(const SoftPlan& plan, const SoftFamily& family,
                                            Pictures& pictures, ProgressMeter& meter,
                                            std::vector<std::string>& warnings) {
  const TrainOptions& settings = plan.settings;
  const int apron = family.apron();
  const size_t sides = *settings.mirror ? 2 : 1;
  std::vector<Image> scenery;
  if (settings.augmentation == Augmentation::kDistort) {
    CASCADE_ASSIGN_OR_RETURN(
        scenery, CutScenery(plan, pictures, WindowPixels(plan.blank.window, apron).luma().size()));
  }
  // Variant v of an example has the slot v * examples + its place.
  const std::vector<size_t> places =
      Random({settings.seed, kExampleOrderStream}).Permutation(plan.examples);
  std::vector<Sample> slots(settings.augmentation == Augmentation::kNone
                                ? std::min<size_t>(*settings.positives, sides * plan.examples)
                                : *settings.positives);
  std::vector<uint8_t> held(plan.examples);
  OddBoxes odd_boxes(plan, pictures);

  const auto make_variants = [&](const Example& example) {
    const Box& box = example.box;
    if (odd_boxes.Takes(example)) return;
    held[places[example.index]] = example.held_back;
    const ImageView luma = example.picture.luma();
    std::optional<Distorter> distorter;
    if (!scenery.empty()) {
      distorter.emplace(luma.Crop(Intersection(box, {0, 0, luma.width, luma.height})),
                        settings.distortion);
    }
    for (size_t slot = places[example.index]; slot < slots.size(); slot += plan.examples) {
      Random random({settings.seed, kVariantStream, slot});
      Pose pose = PlainPose(example, plan);
      pose.mirrored = slot / plan.examples % sides == 1;
      if (distorter) {
        if (scenery[slot].size().empty()) continue;
        slots[slot] = family.Describe(PaintOn(std::move(scenery[slot]), *distorter, plan.blank,
                                              apron, pose.mirrored, random));
        continue;
      }
      if (settings.augmentation == Augmentation::kJitter) Jitter(plan, random, pose);
      WindowPixels pixels = CutWindow(example, pose, plan.blank, apron);
      if (!KeepsColour(random)) pixels.chroma = {};
      slots[slot] = family.Describe(pixels);
    }
  };
  CASCADE_RETURN_IF_ERROR(ForEachExample(
      plan, pictures, [&](size_t index) { return places[index] < slots.size(); }, make_variants,
      [&](size_t done) { meter.Loading(done, plan.sources.size()); }));
  std::move(odd_boxes).List(warnings);

  Positives positives;
  for (const bool aside : {false, true}) {
    positives.not_held_back = positives.samples.size();
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot].empty() || (held[slot % plan.examples] != 0) != aside) continue;
      positives.samples.push_back(std::move(slots[slot]));
    }
  }
  return positives;
}

}  // namespace cascade
