#include "cascade/report/panels.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <absl/strings/str_format.h>
#include <opencv2/imgproc.hpp>

#include "cascade/image/draw.h"
#include "cascade/image/mat.h"
#include "cascade/report/pictures.h"
#include "cascade/report/reduced_map.h"

namespace cascade {
namespace {

constexpr int kGap = 14;
constexpr int kTitleHeight = 32;
constexpr int kMinColumn = 460;  // What the longest title and the colour scale need.
constexpr int kScaleWidth = 140;
constexpr uint8_t kGround = 28;
// The two sides of the threshold each get colours of their own, however unequal their ranges.
constexpr float kRejectedTop = 130;
constexpr float kAcceptedBottom = 170;
constexpr float kUsualShade = 0.25;

// From a margin to a level of HeatColours.
class Shading {
 public:
  explicit Shading(const MarginMap& map)
      : lowest(map.lowest), highest(std::ranges::max(map.values)), threshold_(map.threshold) {
    // Most windows fall at once in one model and nearly pass in another. The curve makes the usual
    // one dim, so that both kinds of map show their structure.
    std::vector<float> margins = map.values;
    const auto middle = margins.begin() + std::ssize(margins) / 2;
    std::ranges::nth_element(margins, middle);
    const float usual = std::clamp(RejectedShare(*middle), 0.01F, 0.7F);
    gamma_ = std::log(kUsualShade) / std::log(usual);
  }

  uint8_t operator()(float margin) const {
    if (margin < threshold_) {
      return cv::saturate_cast<uint8_t>(kRejectedTop * std::pow(RejectedShare(margin), gamma_));
    }
    const float share = highest > threshold_ ? (margin - threshold_) / (highest - threshold_) : 1;
    return cv::saturate_cast<uint8_t>(kAcceptedBottom + share * (255 - kAcceptedBottom));
  }

  const float lowest;
  const float highest;

 private:
  float RejectedShare(float margin) const { return (margin - lowest) / (threshold_ - lowest); }

  float threshold_;
  float gamma_;
};

Image MarginLevels(const MarginMap& map, const Shading& shade, Size panel) {
  Image levels(map.size);
  std::ranges::transform(map.values, levels.row(0), shade);
  Image enlarged(panel);
  cv::resize(AsMat(levels), AsMat(enlarged), {panel.width, panel.height}, 0, 0, cv::INTER_NEAREST);
  return enlarged;
}

// White where accepted, over a faint copy of the image that shows where that is.
Image Thresholded(ImageView levels, ImageView input) {
  Image panel(input.size(), PixelFormat::kRgb);
  cv::Mat canvas = AsMat(panel);
  AsMat(input).convertTo(canvas, -1, 0.16);
  canvas.setTo(cv::Scalar::all(255), AsMat(levels) >= kAcceptedBottom);
  return panel;
}

Image WithBoxes(ImageView input, Size original, std::span<const Detection> detections) {
  std::vector<LabelledBox> boxes;
  for (const Detection& found : detections) {
    boxes.push_back({BoxInCutOut(found.box, {0, 0, original.width, original.height}, input.size()),
                     absl::StrFormat("%.3g", found.score)});
  }
  Image panel = Image::CopyOf(input);
  DrawBoxes(boxes, panel);
  return panel;
}

// Gives the text's width. `end` is the left end of its baseline, or with `leftwards` the right one.
int Write(cv::Mat& canvas, const std::string& text, cv::Point end, bool leftwards = false) {
  constexpr double kSize = 0.55;
  const int width = cv::getTextSize(text, cv::FONT_HERSHEY_SIMPLEX, kSize, 1, nullptr).width;
  cv::putText(canvas, text, end - cv::Point(leftwards ? width : 0, 0), cv::FONT_HERSHEY_SIMPLEX,
              kSize, cv::Scalar::all(230), 1, cv::LINE_AA);
  return width;
}

void DrawScale(cv::Mat& canvas, const Shading& shade, cv::Point right) {
  const int left = right.x - Write(canvas, absl::StrFormat("%.3g", shade.highest), right, true) -
                   8 - kScaleWidth;
  Write(canvas, absl::StrFormat("%.3g", shade.lowest), {left - 8, right.y}, true);
  Image ramp({kScaleWidth, 12});
  for (int x = 0; x < kScaleWidth; ++x) {
    AsMat(ramp).col(x) = shade(std::lerp(shade.lowest, shade.highest, x / (kScaleWidth - 1.0F)));
  }
  AsMat(HeatColours(ramp)).copyTo(canvas(cv::Rect(left, right.y - 11, kScaleWidth, ramp.height())));
}

}  // namespace

Image DrawPanels(ImageView rgb, const MarginMap& map, std::span<const Detection> detections) {
  const Size panel = Fitted(rgb.size(), {kPanelSide, kPanelSide});
  // A spot of one pixel must not vanish, so a larger map is cut down to its best values.
  const MarginMap reduced = Reduced(map, kPanelSide);
  const Shading shade(reduced);
  const Image input = CutOut(rgb, {0, 0, rgb.width, rgb.height}, panel);
  const Image levels = MarginLevels(reduced, shade, panel);
  const std::array<std::pair<std::string, Image>, 4> panels = {{
      {absl::StrFormat("Input, %dx%d", rgb.width, rgb.height), Image::CopyOf(input)},
      {"Margin map", HeatColours(levels)},
      {absl::StrFormat("Thresholded at %.3g", map.threshold), Thresholded(levels, input)},
      {absl::StrFormat("Boxes: %d", detections.size()), WithBoxes(input, rgb.size(), detections)},
  }};

  const cv::Size cell(std::max(panel.width, kMinColumn) + kGap,
                      kTitleHeight + panel.height + kGap / 2);
  Image sheet({2 * cell.width + kGap, 2 * cell.height + kGap / 2}, PixelFormat::kRgb);
  cv::Mat canvas = AsMat(sheet);
  canvas = cv::Scalar::all(kGround);
  for (int i = 0; i < std::ssize(panels); ++i) {
    const cv::Point corner(kGap + i % 2 * cell.width, kTitleHeight + i / 2 * cell.height);
    Write(canvas, panels[i].first, corner - cv::Point(0, 9));
    AsMat(panels[i].second).copyTo(canvas(cv::Rect(corner, cv::Size(panel.width, panel.height))));
  }
  DrawScale(canvas, shade, {2 * cell.width, kTitleHeight - 9});
  return sheet;
}

}  // namespace cascade
