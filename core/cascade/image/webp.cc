#include <memory>

#include <opencv2/imgproc.hpp>
#include <webp/decode.h>
#include <webp/demux.h>

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"
#include "cascade/image/mat.h"
#include "cascade/image/orientation.h"

namespace cascade {
namespace {

absl::Status ToStatus(VP8StatusCode code) {
  switch (code) {
    case VP8_STATUS_OK:
      return absl::OkStatus();
    case VP8_STATUS_OUT_OF_MEMORY:
      return absl::ResourceExhaustedError("not enough memory");
    case VP8_STATUS_NOT_ENOUGH_DATA:
      return absl::InvalidArgumentError(kCutOff);
    default:
      return absl::InvalidArgumentError("the file is damaged or cut off");
  }
}

int ReadOrientation(std::string_view bytes) {
  const WebPData data{AsBytes(bytes), bytes.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> file(WebPDemux(&data),
                                                                      WebPDemuxDelete);
  WebPChunkIterator exif;
  if (file == nullptr || WebPDemuxGetChunk(file.get(), "EXIF", 1, &exif) == 0) return 1;
  const int orientation =
      ReadExifOrientation({reinterpret_cast<const char*>(exif.chunk.bytes), exif.chunk.size});
  WebPDemuxReleaseChunkIterator(&exif);
  return orientation;
}

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  WebPBitstreamFeatures features;
  CASCADE_RETURN_IF_ERROR(ToStatus(WebPGetFeatures(AsBytes(bytes), bytes.size(), &features)));
  if (features.has_animation != 0) return absl::InvalidArgumentError("it is an animation");
  const Size size{features.width, features.height};
  constexpr int kLossy = 1;
  // The colours, and what libwebp unpacks a lossless picture or an alpha channel into.
  const int bytes_per_pixel = features.format == kLossy && features.has_alpha == 0 ? 3 : 7;
  return ImageHeader{size, ReadOrientation(bytes), size.area() * bytes_per_pixel};
}

absl::Status ReadRgb(std::string_view bytes, Image& image) {
  WebPDecoderConfig config;
  if (WebPInitDecoderConfig(&config) == 0) return absl::InternalError("wrong libwebp version");
  config.output.colorspace = MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {image.row(0), static_cast<int>(image.stride()),
                          image.stride() * image.height()};
  return ToStatus(WebPDecode(AsBytes(bytes), bytes.size(), &config));
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  if (image.format() == PixelFormat::kRgb) return ReadRgb(bytes, image);
  // OpenCV takes its grey from the colours, not from the luma that the file stores.
  Image colour(image.size(), PixelFormat::kRgb);
  CASCADE_RETURN_IF_ERROR(ReadRgb(bytes, colour));
  for (int y = 0; y < image.height(); ++y) {  // By rows, or OpenCV would start its own threads.
    cv::cvtColor(AsMat(colour).row(y), AsMat(image).row(y), cv::COLOR_RGB2GRAY);
  }
  return absl::OkStatus();
}

}  // namespace

const Codec kWebpCodec{"WebP", ReadHeader, ReadPixels};

}  // namespace cascade
