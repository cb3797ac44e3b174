#include "cascade/image/orientation.h"

#include <memory>
#include <string>
#include <utility>

#include <libexif/exif-data.h>
#include <opencv2/core.hpp>

#include "cascade/image/codec.h"
#include "cascade/image/mat.h"

namespace cascade {
namespace {

bool IsSideways(int orientation) { return orientation >= 5 && orientation <= 8; }

// In bands, so that the rows being read stay in the cache.
Image Transpose(ImageView source) {
  constexpr int kBandRows = 64;
  Image result({source.height, source.width}, source.format);
  for (int y = 0; y < source.height; y += kBandRows) {
    const int end = std::min(y + kBandRows, source.height);
    cv::transpose(AsMat(source).rowRange(y, end), AsMat(result).colRange(y, end));
  }
  return result;
}

}  // namespace

int ReadExifOrientation(std::string_view exif) {
  if (exif.empty()) return 1;
  std::string block(exif.starts_with(kExifPrefix) ? "" : kExifPrefix);
  block += exif.substr(0, 1 << 16);  // All that libexif looks at.
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(exif_data_new(),
                                                                   exif_data_unref);
  if (data == nullptr) return 1;
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), AsBytes(block), block.size());
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

Size UprightSize(Size stored, int orientation) {
  return IsSideways(orientation) ? Size{stored.height, stored.width} : stored;
}

Image TurnUpright(Image stored, int orientation) {
  Image image = IsSideways(orientation) ? Transpose(stored) : std::move(stored);
  const cv::Mat pixels = AsMat(image);
  if (orientation == 2 || orientation == 6) cv::flip(pixels, pixels, 1);
  if (orientation == 3 || orientation == 7) cv::flip(pixels, pixels, -1);
  if (orientation == 4 || orientation == 8) cv::flip(pixels, pixels, 0);
  return image;
}

}  // namespace cascade
