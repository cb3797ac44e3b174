#include "cascade/train/samples.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include <opencv2/imgproc.hpp>

#include "cascade/boost/random.h"
#include "cascade/image/mat.h"
#include "cascade/train/bilinear.h"

namespace cascade {
namespace {

// The camera's distance, in lengths of the picture's longer side.
constexpr double kCameraDistance = 3;

// From the picture's plane, with the origin at its centre, to the camera's.
cv::Matx33d RandomView(const Distortion& distortion, double distance, Random& random) {
  const double x = random.Within(distortion.max_x_angle);
  // Together the two tilts stay within an ellipse, or the picture could be seen almost edge on.
  const double used = distortion.max_x_angle > 0 ? x / distortion.max_x_angle : 0;
  const double y = random.Within(distortion.max_y_angle * std::sqrt(1 - used * used));
  const double z = random.Within(distortion.max_z_angle);
  using std::cos;
  using std::sin;
  const cv::Matx33d turn = cv::Matx33d(cos(z), -sin(z), 0, sin(z), cos(z), 0, 0, 0, 1) *
                           cv::Matx33d(cos(y), 0, sin(y), 0, 1, 0, -sin(y), 0, cos(y)) *
                           cv::Matx33d(1, 0, 0, 0, cos(x), -sin(x), 0, sin(x), cos(x));
  return {turn(0, 0),
          turn(0, 1),
          0,
          turn(1, 0),
          turn(1, 1),
          0,
          turn(2, 0) / distance,
          turn(2, 1) / distance,
          1};
}

cv::Point2d Project(const cv::Matx33d& view, cv::Point2d point) {
  const cv::Vec3d seen = view * cv::Vec3d(point.x, point.y, 1);
  return {seen[0] / seen[2], seen[1] / seen[2]};
}

cv::Rect2d Outline(const cv::Matx33d& view, Size picture) {
  cv::Point2d low(HUGE_VAL, HUGE_VAL);
  cv::Point2d high = -low;
  for (const double x : {-0.5, 0.5}) {
    for (const double y : {-0.5, 0.5}) {
      const cv::Point2d corner = Project(view, {x * picture.width, y * picture.height});
      low = {std::min(low.x, corner.x), std::min(low.y, corner.y)};
      high = {std::max(high.x, corner.x), std::max(high.y, corner.y)};
    }
  }
  return {low, high};
}

// Drawn artwork has areas of exactly one grey, which no photo has and on which a cascade would
// rely. So beside the brightness, the contrast, the slope of the light and the noise vary too.
struct Lighting {
  Lighting(const Distortion& distortion, Random& random)
      : offset(random.Within(distortion.max_intensity_deviation)),
        contrast(1 - random.Uniform() * std::min(distortion.max_intensity_deviation / 64.0, 0.7)),
        slope_x(random.Within(distortion.max_intensity_deviation / 2.0)),
        slope_y(random.Within(distortion.max_intensity_deviation / 2.0)),
        noise(random.Uniform() * distortion.max_intensity_deviation / 5) {
    if (random.Uniform() < distortion.invert_probability) contrast = -contrast;
  }

  // (x, y) runs from -0.5 to 0.5 over the picture.
  double Apply(double grey, double x, double y, Random& random) const {
    const double lit = 127.5 + (grey - 127.5) * contrast + offset + slope_x * x + slope_y * y;
    return std::clamp(lit, 0.0, 255.0) + random.Within(noise);
  }

  double offset;
  double contrast;
  double slope_x;
  double slope_y;
  double noise;
};

}  // namespace

Image CutSample(ImageView picture, const Box& box, Size size) {
  Image sample(size);
  const bool shrinks = box.width >= size.width && box.height >= size.height;
  cv::resize(AsMat(picture.Crop(box)), AsMat(sample), {size.width, size.height}, 0, 0,
             shrinks ? cv::INTER_AREA : cv::INTER_LINEAR_EXACT);
  return sample;
}

Image RandomPatch(ImageView picture, Size size, uint64_t seed) {
  Random random({seed});
  const double largest =
      std::min(1.0 * picture.width / size.width, 1.0 * picture.height / size.height);
  const double scale = std::min(largest, 1 + 3 * random.Uniform());
  const double left = random.Uniform() * (picture.width - scale * size.width);
  const double top = random.Uniform() * (picture.height - scale * size.height);
  Image patch(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      patch.row(y)[x] =
          RoundToGrey(Bilinear(picture, left + (x + 0.5) * scale, top + (y + 0.5) * scale));
    }
  }
  return patch;
}

Distorter::Distorter(ImageView picture, const Distortion& distortion) : distortion_(distortion) {
  Image opacity(picture.size());
  for (int y = 0; y < picture.height; ++y) {
    std::transform(picture.row(y), picture.row(y) + picture.width, opacity.row(y), [&](int grey) {
      const bool clear =
          distortion.transparent_grey &&
          std::abs(grey - *distortion.transparent_grey) <= distortion.transparent_range;
      return clear ? 0 : 255;
    });
  }
  layers_.push_back({Image::CopyOf(picture), std::move(opacity)});
  for (Size size = picture.size(); std::min(size.width, size.height) >= 8;) {
    const Box whole = {0, 0, size.width, size.height};
    size = {size.width / 2, size.height / 2};
    const Layer& last = layers_.back();
    layers_.push_back({CutSample(last.grey, whole, size), CutSample(last.opacity, whole, size)});
  }
}

void Distorter::Paint(Image& canvas, const Box& box, uint64_t seed) const {
  Random random({seed});
  const Size size = layers_[0].grey.size();
  const cv::Matx33d view =
      RandomView(distortion_, kCameraDistance * std::max(size.width, size.height), random);
  const cv::Rect2d outline = Outline(view, size);
  // A turned picture may lose the tips of its corners, or detections would all be too large. And a
  // scan meets the object up to half a step of size and a pixel of position off.
  const double whole = std::min(box.width / outline.width, box.height / outline.height);
  const double frontal = std::min(1.0 * box.width / size.width, 1.0 * box.height / size.height);
  const double scale = std::clamp(frontal, whole, 1.12 * whole) * (1 + random.Within(0.06));
  cv::Point2d centre = {box.width / 2.0, box.height / 2.0};
  centre.x += random.Within(0.03 * std::min(box.width, box.height));
  centre.y += random.Within(0.03 * std::min(box.width, box.height));
  const Lighting lighting(distortion_, random);

  // From a little blurred to as sharp as a large object is after the scanner's resampling.
  const double least_width = scale * size.width * (0.7 + random.Uniform());
  const Layer* layer = layers_.data();
  while (layer != &layers_.back() && layer[1].grey.width() >= least_width) ++layer;

  const cv::Matx33d back = view.inv();
  const cv::Point2d middle = (outline.tl() + outline.br()) / 2;
  for (int y = 0; y < box.height; ++y) {
    uint8_t* row = canvas.row(box.y + y) + box.x;
    for (int x = 0; x < box.width; ++x) {
      const cv::Point2d at =
          Project(back, middle + (cv::Point2d(x + 0.5, y + 0.5) - centre) / scale);
      const double inside =
          std::min(size.width / 2.0 - std::abs(at.x), size.height / 2.0 - std::abs(at.y));
      const double covered = std::min(inside * scale + 0.5, 1.0);
      if (!(covered > 0)) continue;
      const double u = at.x / size.width;
      const double v = at.y / size.height;
      const auto read = [&](const Image& image) {
        return Bilinear(image, (u + 0.5) * image.width(), (v + 0.5) * image.height());
      };
      const double grey = lighting.Apply(read(layer->grey), u, v, random);
      row[x] = RoundToGrey(row[x] + (grey - row[x]) * covered * read(layer->opacity) / 255);
    }
  }
}

}  // namespace cascade
