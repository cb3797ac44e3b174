#include "cascade/train/soft/examples.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/image/mat.h"
#include "cascade/train/soft/wear.h"

namespace cascade {
namespace {

// From the window to the picture, both with the origin at their top left corner.
cv::Matx33d ToPicture(const Pose& pose, const ModelSpec& spec) {
  const Box& object = spec.scan->object;
  const double across = pose.scale * pose.stretch * (pose.mirrored ? -1 : 1);
  const double down = pose.scale / pose.stretch;
  const double cosine = std::cos(pose.angle);
  const double sine = std::sin(pose.angle);
  return cv::Matx33d(cosine * across, (pose.shear * cosine - sine) * down, pose.x, sine * across,
                     (cosine + pose.shear * sine) * down, pose.y, 0, 0, 1) *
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
  const auto [shorter, longer] =
      std::minmax(plan.settings.window->width, plan.settings.window->height);
  pose.x += random.Within(amount) * pose.scale;
  pose.y += random.Within(amount) * pose.scale;
  pose.scale *= 1 + random.Within(0.06);
  pose.stretch = 1 + random.Within(0.07 * amount);
  pose.shear = random.Within(0.06 * amount);
  // The ends of a long object move further, so it is turned less.
  pose.angle = random.Within(0.2 * amount * std::sqrt(1.0 * shorter / longer));
  const double least = plan.blank.scan->min_scale;
  if (least < 1 && random.Uniform() < 0.3) {
    pose.detail = std::min(least + random.Uniform() * (1 - least), pose.scale);
  }
}

WindowPixels FromPainting(const Variant& variant, const ModelSpec& spec, int apron) {
  WindowPixels pixels(spec.window, apron);
  const cv::Mat luma = AsMat(pixels.luma());
  AsMat(*variant.painted).copyTo(luma);
  if (variant.mirrored) cv::flip(luma, luma, 1);
  return pixels;
}

WindowPixels FromPicture(Variant& variant, const SoftPlan& plan, int apron) {
  const bool jitter = plan.settings.augmentation == Augmentation::kJitter;
  Pose pose = PlainPose(variant.example, plan);
  pose.mirrored = variant.mirrored;
  if (jitter) Jitter(plan, variant.random, pose);
  WindowPixels pixels = CutWindow(variant.example, pose, plan.blank, apron);
  if (jitter && plan.settings.features == FeatureFamily::kChannels) {
    Wear(plan.blank.scan->object, variant.random, pixels);
  }
  if (!KeepsColour(variant.random)) pixels.chroma = {};
  return pixels;
}

}  // namespace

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
  const ModelSpec& spec = plan.blank;
  const int apron = family.apron();
  std::vector<Sample> slots(plan.positive_stock);
  std::vector<uint8_t> held(slots.size());
  const auto make = [&](Variant variant) {
    held[variant.slot] = plan.held_back[variant.example.item];
    const WindowPixels pixels =
        variant.painted ? FromPainting(variant, spec, apron) : FromPicture(variant, plan, apron);
    slots[variant.slot] = family.Describe(pixels);
  };
  const Box& object = spec.scan->object;
  const Canvas canvas{{spec.window.width + 2 * apron, spec.window.height + 2 * apron},
                      {apron + object.x, apron + object.y, object.width, object.height}};
  CASCADE_RETURN_IF_ERROR(ForEachVariant(plan, pictures, canvas, meter, warnings, make));

  Positives positives;
  for (const bool aside : {false, true}) {
    positives.not_held_back = positives.samples.size();
    for (size_t slot = 0; slot < slots.size(); ++slot) {
      if (slots[slot].empty() || (held[slot] != 0) != aside) continue;
      positives.samples.push_back(std::move(slots[slot]));
    }
  }
  return positives;
}

}  // namespace cascade
