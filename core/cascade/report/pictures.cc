#include "cascade/report/pictures.h"

#include <algorithm>
#include <vector>

#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/image/decode.h"
#include "cascade/image/mat.h"

namespace cascade {
namespace {

constexpr int kMeanPhotos = 40;
constexpr int kMeanObjectsPerPhoto = 20;

int Scaled(int value, int to, int from) { return cvRound(1.0 * value * to / from); }

}  // namespace

Box BoxInCutOut(const Box& box, const Box& region, Size size) {
  const int x = Scaled(box.x - region.x, size.width, region.width);
  const int y = Scaled(box.y - region.y, size.height, region.height);
  return {x, y, std::max(1, Scaled(box.right() - region.x, size.width, region.width) - x),
          std::max(1, Scaled(box.bottom() - region.y, size.height, region.height) - y)};
}

Image CutOut(ImageView image, const Box& region, Size size) {
  Image cut(size, image.format);
  cv::Mat canvas = AsMat(cut);
  const Box inside = Intersection(region, {0, 0, image.width, image.height});
  const Box place =
      Intersection(BoxInCutOut(inside, region, size), {0, 0, size.width, size.height});
  if (inside.empty() || place.empty()) {
    canvas = cv::Scalar::all(0);
    return cut;
  }
  cv::Mat resized;
  cv::resize(AsMat(image.Crop(inside)), resized, {place.width, place.height}, 0, 0,
             place.width < inside.width ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::copyMakeBorder(resized, canvas, place.y, size.height - place.bottom(), place.x,
                     size.width - place.right(), cv::BORDER_REPLICATE);
  return cut;
}

Size Fitted(Size size, Size bounds) {
  const double scale = std::min(1.0 * bounds.width / size.width, 1.0 * bounds.height / size.height);
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

Image HeatColours(ImageView grey) {
  cv::Mat bgr;
  cv::applyColorMap(AsMat(grey), bgr, cv::COLORMAP_INFERNO);
  Image rgb(grey.size(), PixelFormat::kRgb);
  cv::cvtColor(bgr, AsMat(rgb), cv::COLOR_BGR2RGB);
  return rgb;
}

absl::StatusOr<Image> MeanObject(const Dataset& dataset, const ItemReader& read, const Box& object,
                                 Size size) {
  cv::Mat sum = cv::Mat::zeros(size.height, size.width, CV_32F);
  int photos = 0;
  for (size_t index = 0; index < dataset.items.size() && photos < kMeanPhotos; ++index) {
    std::vector<Object> objects = dataset.items[index].objects;
    std::erase_if(objects, [](const Object& one) { return one.ignored || one.box.empty(); });
    if (objects.empty()) continue;
    objects.resize(std::min<size_t>(objects.size(), kMeanObjectsPerPhoto));
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(index));
    const absl::StatusOr<Image> photo = DecodeImage(bytes);
    if (!photo.ok()) continue;  // The evaluation has warned of it.
    ++photos;
    for (const Object& one : objects) {
      Box region = BoxInCutOut({0, 0, size.width, size.height}, object, one.box.size());
      region.x += one.box.x;
      region.y += one.box.y;
      cv::accumulate(AsMat(CutOut(*photo, region, size)), sum);
    }
  }
  // Kept to the middle greys, so that black, white and colours all show on it.
  Image mean(size);
  cv::Mat canvas = AsMat(mean);
  cv::normalize(sum, canvas, 50, 190, cv::NORM_MINMAX, CV_8U);
  return mean;
}

}  // namespace cascade
