#include "cascade/train/soft/paper_recipe.h"

#include <algorithm>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/detect/patch_sums.h"
#include "cascade/train/backgrounds.h"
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

  int64_t count() const { return shifts_.area(); }

  // The window that is so far from the pose's own.
  Sample Describe(Cell shift) const {
    return family_.DescribeAt(planes_, shift.x - shifts_.x, shift.y - shifts_.y);
  }

  Box InPicture(Cell shift) const {
    const auto scaled = [&](double value) {
      return static_cast<int>(std::lround(value * pose_.scale));
    };
    return {static_cast<int>(pose_.x) + scaled(shift.x - window_.width / 2.0),
            static_cast<int>(pose_.y) + scaled(shift.y - window_.height / 2.0),
            scaled(window_.width), scaled(window_.height)};
  }

  // The shifts at which the mean absolute feature has a peak, the highest first.
  std::vector<Cell> Peaks(const StopCheck& stop) const {
    const int reach = family_.reach();
    const Box windows{reach, reach, shifts_.width, shifts_.height};
    const Box crop{reach + window_.width / 2, reach + window_.height / 2, shifts_.width,
                   shifts_.height};
    PatchSums sums(shifts_.size(), 0, false);
    ComputePatchMaps(family_.templates(), planes_, crop, windows, [&](const PatchRows& rows) {
      sums.AddMagnitudes(rows);
      return rows.windows.y > 0 || !ShouldStop(stop);
    });
    cv::Mat1f total(shifts_.height, shifts_.width);
    for (int y = 0; y < total.rows; ++y) {
      for (int x = 0; x < total.cols; ++x) total(y, x) = sums.sum(x, y);
    }
    cv::Mat1f highest;
    cv::dilate(total, highest, {});
    std::vector<cv::Point> places;
    cv::findNonZero((total == highest) & (total > 0), places);
    std::ranges::stable_sort(places, std::greater(), [&](cv::Point at) { return total(at); });
    std::vector<Cell> peaks(places.size());
    std::ranges::transform(places, peaks.begin(),
                           [&](cv::Point at) { return Cell{shifts_.x + at.x, shifts_.y + at.y}; });
    return peaks;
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

void AddBackgroundPeaks(const CropWindows& crop, const Item& item, const SoftPlan& plan,
                        const StopCheck& stop, PaperSamples& samples) {
  samples.windows = crop.count();
  for (const Cell peak : crop.Peaks(stop)) {
    if (std::ssize(samples.negatives) == *plan.settings.soft.patches.background_peaks) return;
    if (IsNegative(item, plan.settings.label, crop.InPicture(peak))) {
      samples.negatives.push_back(crop.Describe(peak));
    }
  }
}

}  // namespace

absl::StatusOr<PaperSamples> MakePaperSamples(const SoftPlan& plan, const PatchFamily& family,
                                              Pictures& pictures, ProgressMeter& meter,
                                              std::vector<std::string>& warnings) {
  OddBoxes odd_boxes(plan, pictures);
  std::vector<PaperSamples> parts(plan.examples);
  const auto is_no_donor = [&](size_t index) {
    return std::ranges::count(family.donors(), index) == 0;
  };
  const auto sample_example = [&](const Example& example) {
    if (odd_boxes.Takes(example)) return;
    const CropWindows crop(example, PlainPose(example, plan), plan, family);
    PaperSamples& part = parts[example.index];
    part.positives.push_back(crop.Describe({}));
    if (example.is_crop) return;
    AddBackgroundPeaks(crop, pictures.item(example.item), plan, pictures.stop(), part);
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
    AddBackgroundPeaks(CropWindows({.picture = photo}, middle, plan, family),
                       pictures.item(photos[i]), plan, pictures.stop(), parts[plan.examples + i]);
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
