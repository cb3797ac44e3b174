#include "cascade/image/draw.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "cascade/image/mat.h"

namespace cascade {
namespace {

constexpr int kFont = cv::FONT_HERSHEY_SIMPLEX;
constexpr Colour kInk{16, 16, 16};

cv::Scalar ToScalar(Colour colour) {
  return cv::Scalar_<int>(colour.red, colour.green, colour.blue);
}

cv::Rect Grow(const cv::Rect& rect, int margin) {
  return {rect.x - margin, rect.y - margin, rect.width + 2 * margin, rect.height + 2 * margin};
}

// Square-cornered and wholly outside `inner`, so that it hides nothing of the object.
void DrawFrame(cv::Mat& canvas, const cv::Rect& inner, int thickness, Colour colour) {
  for (int i = 1; i <= thickness; ++i) cv::rectangle(canvas, Grow(inner, i), ToScalar(colour));
}

// A tab on the frame's top edge, or failing that under it or inside it.
void DrawCaption(cv::Mat& canvas, const cv::Rect& frame, const LabelledBox& labelled,
                 int text_height, std::vector<cv::Rect>& taken) {
  const int weight = std::max(1, text_height / 9);
  const double scale = cv::getFontScaleFromHeight(kFont, text_height, weight);
  const int padding = std::max(2, text_height / 3);
  const cv::Size text = cv::getTextSize(labelled.caption, kFont, scale, weight, nullptr);
  const cv::Size size(text.width + 2 * padding, text.height + 2 * padding);
  const int x = std::max(0, std::min(frame.x, canvas.cols - size.width));
  for (const int y : {frame.y - size.height, frame.br().y, std::max(0, frame.y)}) {
    const cv::Rect tab({x, y}, size);
    const auto overlaps = [&](const cv::Rect& other) { return !(tab & other).empty(); };
    if (y < 0 || tab.br().y > canvas.rows || std::ranges::any_of(taken, overlaps)) continue;
    cv::rectangle(canvas, tab, ToScalar(labelled.colour), cv::FILLED);
    cv::putText(canvas, labelled.caption, {x + padding, y + padding + text.height - weight}, kFont,
                scale, ToScalar(kInk), weight, cv::LINE_AA);
    taken.push_back(tab);
    return;
  }
}

}  // namespace

Colour PaletteColour(size_t index) {
  static constexpr Colour kPalette[] = {{60, 230, 90},   {255, 190, 40}, {70, 200, 255},
                                        {255, 120, 200}, {255, 110, 80}, {190, 160, 255}};
  return kPalette[index % std::size(kPalette)];
}

void DrawBoxes(std::span<const LabelledBox> boxes, Image& image) {
  cv::Mat canvas = AsMat(image);
  // One pixel of the picture as it looks when it fills a window.
  const double unit = std::sqrt(static_cast<double>(image.size().area())) / 700;
  const int thickness = std::max(unit < 0.2 ? 1 : 2, static_cast<int>(std::lround(2.3 * unit)));
  const cv::Rect visible = Grow({0, 0, image.width(), image.height()}, -thickness);
  const auto inner = [&](const Box& box) {
    const Box part = Intersection(box, {visible.x, visible.y, visible.width, visible.height});
    return cv::Rect(part.x, part.y, part.width, part.height);
  };
  for (const LabelledBox& labelled : boxes | std::views::reverse) {
    const cv::Rect rect = inner(labelled.box);
    if (rect.empty()) continue;
    // The dark rim keeps the line visible on a bright ground.
    DrawFrame(canvas, rect, thickness + (thickness + 1) / 3, kInk);
    DrawFrame(canvas, rect, thickness, labelled.colour);
  }
  std::vector<cv::Rect> taken;
  for (const LabelledBox& labelled : boxes) {
    const cv::Rect rect = inner(labelled.box);
    if (rect.empty() || labelled.caption.empty()) continue;
    const double text_height = std::clamp(rect.width / 7.0, 8 * unit, 14 * unit);
    DrawCaption(canvas, Grow(rect, thickness), labelled, std::max(9, static_cast<int>(text_height)),
                taken);
  }
}

}  // namespace cascade
