#include "cascade/detect/scan_image.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <opencv2/imgproc.hpp>

#include "cascade/detect/resample.h"
#include "cascade/image/mat.h"

namespace cascade {
namespace {

constexpr uint8_t kNeutralChroma = 128;
// A grey photo that was saved as colour stays within this of neutral, on average.
constexpr double kLeastChroma = 1;

// Calls work(rows) on bands so small that OpenCV starts no threads outside the caller's pool.
template <class Work>
void InBands(Size size, Work work) {
  const int rows = std::max(1, 32768 / size.width);
  for (int y = 0; y < size.height; y += rows) {
    work(Box{0, y, size.width, std::min(rows, size.height - y)});
  }
}

Image ToGrey(ImageView colour) {
  Image grey(colour.size());
  InBands(colour.size(), [&](const Box& band) {
    cv::cvtColor(AsMat(colour.Crop(band)), AsMat(grey.view().Crop(band)),
                 colour.format == PixelFormat::kRgb ? cv::COLOR_RGB2GRAY : cv::COLOR_BGR2GRAY);
  });
  return grey;
}

Size Halved(Size size) { return {size.width / 2, size.height / 2}; }

// The means of 2x2 pixels, for `band` of the half-sized image.
void Halve(ImageView image, const Box& band, cv::OutputArray out) {
  cv::resize(AsMat(image.Crop({0, 2 * band.y, 2 * band.width, 2 * band.height})), out,
             {band.width, band.height}, 0, 0, cv::INTER_AREA);
}

void AppendHalves(ImageView plane, std::vector<Image>& halves) {
  while (!Halved(plane.size()).empty()) {
    Image half(Halved(plane.size()));
    InBands(half.size(),
            [&](const Box& band) { Halve(plane, band, AsMat(half.view().Crop(band))); });
    plane = halves.emplace_back(std::move(half));
  }
}

// Cr and Cb at half the size; nothing if the image is grey in all but name.
std::vector<Image> HalfChroma(ImageView colour) {
  const Size size = Halved(colour.size());
  std::vector<Image> chroma;
  if (size.empty()) return chroma;
  for (int i = 0; i < 2; ++i) chroma.emplace_back(size);
  double saturation = 0;
  cv::Mat mixed;
  cv::Mat planes[3];
  InBands(size, [&](const Box& band) {
    Halve(colour, band, mixed);
    cv::cvtColor(mixed, mixed,
                 colour.format == PixelFormat::kRgb ? cv::COLOR_RGB2YCrCb : cv::COLOR_BGR2YCrCb);
    for (int i = 0; i < 2; ++i) planes[i + 1] = AsMat(chroma[i].view().Crop(band));
    cv::split(mixed, planes);
    for (int i = 0; i < 2; ++i) {
      cv::absdiff(planes[i + 1], kNeutralChroma, planes[0]);
      saturation += cv::sum(planes[0])[0];
    }
  });
  if (saturation < kLeastChroma * size.area()) chroma.clear();
  return chroma;
}

}  // namespace

ScanImage::ScanImage(ImageView image, Needs needs) : luma_(image) {
  if (image.size().empty()) return;
  if (image.format != PixelFormat::kGrey) {
    owned_ = ToGrey(image);
    luma_ = owned_;
    if (needs.colour) {
      for (int plane = kCr; Image & half : HalfChroma(image)) {
        AppendHalves(halves_[plane].emplace_back(std::move(half)), halves_[plane]);
        ++plane;
      }
    }
  }
  if (needs.octaves) AppendHalves(luma_, halves_[kLuma]);
}

ScanImage::ScanImage(Image&& image, Needs needs) : ScanImage(image.view(), needs) {
  if (image.format() == PixelFormat::kGrey) owned_ = std::move(image);
}

size_t ScanImage::bytes() const {
  size_t total = owned_.size().area();
  for (const std::vector<Image>& plane : halves_) {
    for (const Image& half : plane) total += half.size().area();
  }
  return total;
}

ScanImage::Octave ScanImage::Nearest(Plane plane, double scale) const {
  const std::vector<Image>& halves = halves_[plane];
  const int octave = std::clamp<int>(std::ilogb(scale), plane == kLuma ? 0 : 1, halves.size());
  return {octave == 0 ? luma_ : halves[octave - 1].view(), std::ldexp(scale, -octave)};
}

void ScanImage::Resample(Plane plane, double scale, const Box& region, uint8_t* out,
                         size_t stride) const {
  if (plane != kLuma && !has_colour()) {
    for (int y = 0; y < region.height; ++y)
      std::fill_n(out + y * stride, region.width, kNeutralChroma);
    return;
  }
  const Octave octave = Nearest(plane, scale);
  ResampleInto(octave.pixels, {octave.scale, octave.scale}, region, out, stride);
}

}  // namespace cascade
