#include "cascade/train/soft/paper_recipe.h"

#include <algorithm>
#include <cmath>
#include <list>
#include <mutex>

#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/soft/crop_maps.h"
#include "cascade/train/soft/examples.h"

namespace cascade {
namespace {

// The windows centred on the pixels of a crop round `pose`, as far as the picture goes.
class CropWindows {
 public:
  CropWindows(const Example& example, const Pose& pose, const SoftPlan& plan,
              const PatchFamily& family)
      : pose_(pose),
        window_(plan.blank.window),
        family_(family),
        shifts_(Shifts(example, *plan.settings.soft.patches.crop)),
        planes_(family.Filter(Cut(example, plan))) {}

  Size size() const { return shifts_.size(); }
  const PatchPlanes& planes() const { return planes_; }

  // The pose's own window.
  Sample DescribeMiddle() const { return family_.DescribeAt(planes_, -shifts_.x, -shifts_.y); }

  cv::Point2f InPicture(Cell pixel) const {
    return cv::Point2d(pose_.x + (shifts_.x + pixel.x) * pose_.scale,
                       pose_.y + (shifts_.y + pixel.y) * pose_.scale);
  }

 private:
  Box Shifts(const Example& example, Size crop) const {
    const ImageView picture = example.picture.luma();
    const auto scaled = [&](double value) {
      return static_cast<int>(std::ceil(value / pose_.scale));
    };
    const Box inside = Intersection({-crop.width / 2, -crop.height / 2, crop.width, crop.height},
                                    {-scaled(pose_.x), -scaled(pose_.y), scaled(picture.width) + 1,
                                     scaled(picture.height) + 1});
    return Intersection(inside, {0, 0, 1, 1}).empty() ? Box{0, 0, 1, 1} : inside;
  }

  // One large window that holds them all.
  WindowPixels Cut(const Example& example, const SoftPlan& plan) const {
    ModelSpec all = plan.blank;
    all.window = {window_.width + shifts_.width - 1, window_.height + shifts_.height - 1};
    all.scan->object.x -= shifts_.x;
    all.scan->object.y -= shifts_.y;
    return CutWindow(example, pose_, all, family_.apron());
  }

  const Pose pose_;
  const Size window_;
  const PatchFamily& family_;
  const Box shifts_;
  const PatchPlanes planes_;
};

bool Covers(const Object& object, cv::Point2f point) {
  if (object.outline.size() < 3) {
    const auto [x, y, width, height] = object.box;
    return cv::Rect2f(x, y, width, height).contains(point);
  }
  std::vector<cv::Point2f> outline;
  outline.reserve(object.outline.size());
  for (const Point corner : object.outline) outline.emplace_back(corner.x, corner.y);
  return cv::pointPolygonTest(outline, point, false) >= 0;
}

// Takes negatives from crops, on several threads at once.
class BackgroundPeaks {
 public:
  BackgroundPeaks(const SoftPlan& plan, const PatchFamily& family, const StopCheck& stop)
      : settings_(plan.settings),
        blank_(family, plan.blank.window,
               CropMaps::Bytes(family, *settings_.soft.patches.crop) * CurrentThreadCount() <=
                   plan.photo_cache_bytes / 2,
               stop) {}

  // Background is what lies on no object's mask, so near misses are negatives too.
  void Add(const CropWindows& crop, const Item& item, PaperSamples& samples) {
    std::list<CropMaps> maps;
    std::unique_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(blank_);
    maps.splice(maps.end(), idle_, idle_.begin());
    lock.unlock();

    std::vector<Cell> centres;
    for (const Cell peak : maps.front().Peaks(crop.planes(), crop.size())) {
      if (std::ssize(centres) == *settings_.soft.patches.background_peaks) break;
      const auto covers = [&](const Object& object) {
        return !HasOtherLabel(object, settings_.label) && Covers(object, crop.InPicture(peak));
      };
      if (std::ranges::none_of(item.objects, covers)) centres.push_back(peak);
    }
    samples.negatives = maps.front().Describe(crop.planes(), centres);
    samples.windows = crop.size().area();

    lock.lock();
    idle_.splice(idle_.begin(), maps);
  }

 private:
  const TrainOptions& settings_;
  const CropMaps blank_;
  std::mutex mutex_;
  std::list<CropMaps> idle_;  // Their memory is used again, as fresh pages cost more than the maps.
};

}  // namespace

absl::StatusOr<PaperSamples> MakePaperSamples(const SoftPlan& plan, const PatchFamily& family,
                                              Pictures& pictures, ProgressMeter& meter,
                                              std::vector<std::string>& warnings) {
  OddBoxes odd_boxes(plan, pictures);
  BackgroundPeaks background(plan, family, pictures.stop());
  std::vector<PaperSamples> parts(plan.examples);
  const auto is_no_donor = [&](size_t index) {
    return std::ranges::count(family.donors(), index) == 0;
  };
  const auto sample_example = [&](const Example& example) {
    if (odd_boxes.Takes(example)) return;
    const CropWindows crop(example, PlainPose(example, plan), plan, family);
    PaperSamples& part = parts[example.index];
    part.positives.push_back(crop.DescribeMiddle());
    if (example.is_crop) return;
    background.Add(crop, pictures.item(example.item), part);
  };
  CASCADE_RETURN_IF_ERROR(
      ForEachExample(plan, pictures, is_no_donor, sample_example,
                     [&](size_t done) { meter.Loading(done, plan.sources.size()); }));
  std::move(odd_boxes).List(warnings);

  std::vector<size_t> photos = pictures.photos();
  const size_t lacking = std::ranges::count_if(parts, [](const PaperSamples& part) {
    return part.negatives.size() < part.positives.size();
  });
  photos.resize(std::min(photos.size(), lacking));
  parts.resize(plan.examples + photos.size());
  CASCADE_RETURN_IF_ERROR(pictures.ForEach(photos, [&](size_t i, size_t, const ScanImage& photo) {
    const Pose middle{photo.luma().width / 2.0, photo.luma().height / 2.0};
    background.Add(CropWindows({.picture = photo}, middle, plan, family), pictures.item(photos[i]),
                   parts[plan.examples + i]);
    return absl::OkStatus();
  }));

  PaperSamples all;
  for (PaperSamples& part : parts) {
    std::ranges::move(part.positives, std::back_inserter(all.positives));
    std::ranges::move(part.negatives, std::back_inserter(all.negatives));
    all.windows += part.windows;
  }
  return all;
}

}  // namespace cascade
