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

Turn TurnOf(int orientation) {
  return {.transpose = orientation >= 5 && orientation <= 8,
          .mirror_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7,
          .mirror_y = orientation == 3 || orientation == 4 || orientation == 7 || orientation == 8};
}

Size UprightSize(Size stored, int orientation) {
  return TurnOf(orientation).transpose ? Size{stored.height, stored.width} : stored;
}

Image TurnUpright(Image stored, int orientation) {
  const Turn turn = TurnOf(orientation);
  Image image = turn.transpose ? Transpose(stored) : std::move(stored);
  const cv::Mat pixels = AsMat(image);
  if (turn.mirror_x) cv::flip(pixels, pixels, 1);
  if (turn.mirror_y) cv::flip(pixels, pixels, 0);
  return image;
}

}  // namespace cascade
