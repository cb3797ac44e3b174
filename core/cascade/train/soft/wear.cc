#include "cascade/train/soft/wear.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <opencv2/imgproc.hpp>

#include "cascade/image/mat.h"

// Only OpenCV's integer routines are used, since its others round differently on each CPU.
namespace cascade {
namespace {

double Between(double low, double high, Random& random) {
  return low + random.Uniform() * (high - low);
}

// Hides up to a quarter of the object behind another part of the window, upside down.
void Cover(const Box& object, Random& random, const cv::Mat1b& luma) {
  const double side = std::sqrt(Between(0.05, 0.25, random));
  const double shape = std::exp(random.Within(0.7));
  const cv::Size size(cvCeil(object.width * side * shape), cvCeil(object.height * side / shape));
  const auto place = [&](int width, int height) {
    const auto x = static_cast<int>(random.Below(width));
    return cv::Point(x, static_cast<int>(random.Below(height)));
  };
  const cv::Point corner(object.x - size.width / 2, object.y - size.height / 2);
  const cv::Rect to =
      cv::Rect(corner + place(object.width, object.height), size) & cv::Rect({}, luma.size());
  if (to.empty()) return;
  const cv::Rect from(place(luma.cols - to.width + 1, luma.rows - to.height + 1), to.size());
  cv::Mat1b cover;
  cv::flip(luma(from), cover, 0);
  cover.copyTo(luma(to));
}

// Puts up to a fifth of the object beyond an edge of the image, whose border a scan repeats.
void CutOff(const Box& object, Random& random, const cv::Mat1b& luma) {
  const double share = Between(0, 0.2, random);
  const bool sideways = random.Below(2) == 0;
  const bool at_start = random.Below(2) == 0;
  const int start = sideways ? object.x : object.y;
  const int length = sideways ? object.width : object.height;
  const int lines = sideways ? luma.cols : luma.rows;
  const int edge =
      std::clamp(start + cvRound(length * (at_start ? share : 1 - share)), 0, lines - 1);
  const auto line = [&](int at) -> cv::Mat { return sideways ? luma.col(at) : luma.row(at); };
  for (int at = at_start ? 0 : edge + 1; at < (at_start ? edge : lines); ++at) {
    line(edge).copyTo(line(at));
  }
}

// Another gamma, and less or a little more contrast.
void Expose(Random& random, cv::Mat1b& luma) {
  const double gamma = std::exp(random.Within(0.6));
  const double contrast = std::exp(Between(-0.9, 0.3, random));
  const double haze = (1 - contrast) * Between(0, 0.8, random);
  std::array<uint8_t, 256> greys{};
  for (size_t grey = 0; grey < greys.size(); ++grey) {
    greys[grey] =
        cv::saturate_cast<uint8_t>(255 * (std::pow(grey / 255.0, gamma) * contrast + haze));
  }
  for (uint8_t& grey : luma) grey = greys[grey];
}

void LightFromOneSide(Random& random, cv::Mat1b& luma) {
  const double across = random.Within(1) / luma.cols;
  const double down = random.Within(0.6) / luma.rows;
  for (int y = 0; y < luma.rows; ++y) {
    for (int x = 0; x < luma.cols; ++x) {
      const double light = 0.85 + across * (x - luma.cols / 2.0) + down * (y - luma.rows / 2.0);
      luma(y, x) = cv::saturate_cast<uint8_t>(luma(y, x) * light);
    }
  }
}

// More often sharper than softer: cutting a window out blurs it more than a scan does.
void Refocus(Random& random, cv::Mat1b& luma) {
  const double gain = random.Below(3) == 0 ? -Between(0.5, 1, random) : Between(0.5, 2, random);
  cv::Mat1b blurred;
  cv::GaussianBlur(luma, blurred, {3, 3}, 0);
  const uint8_t* soft = blurred[0];
  for (uint8_t& grey : luma) grey = cv::saturate_cast<uint8_t>(grey + gain * (grey - *soft++));
}

void AddNoise(Random& random, cv::Mat1b& luma) {
  const double most = Between(2.5, 18, random);
  for (uint8_t& grey : luma) grey = cv::saturate_cast<uint8_t>(grey + random.Within(most));
}

}  // namespace

void Wear(const Box& object, Random& random, WindowPixels& pixels) {
  cv::Mat1b luma = AsMat(pixels.luma());
  const int apron = pixels.apron();
  const Box place{apron + object.x, apron + object.y, object.width, object.height};
  if (random.Uniform() < 0.15) Cover(place, random, luma);
  if (random.Uniform() < 0.3) Expose(random, luma);
  if (random.Uniform() < 0.15) LightFromOneSide(random, luma);
  if (random.Uniform() < 0.3) Refocus(random, luma);
  if (random.Uniform() < 0.2) AddNoise(random, luma);
  if (random.Uniform() < 0.1) CutOff(place, random, luma);
}

}  // namespace cascade
