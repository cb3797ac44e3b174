#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/image/image.h"

// Reads JPEG, PNG, WebP, TIFF, BMP and binary PGM and PPM, told apart by their content. Everything
// here is thread-safe and fails with INVALID_ARGUMENT, naming the cause.
namespace cascade {

// Checked before any pixel is allocated. The largest phone cameras have 200 megapixels.
inline constexpr size_t kMaxImageBytes = size_t{1} << 30;
inline constexpr int64_t kMaxImagePixels = 250'000'000;
inline constexpr int kMaxImageSide = 65'500;
inline constexpr int64_t kMaxDecoderScratch = int64_t{512} << 20;

// Decodes the bytes of an image file into an upright image. Grey is what cv::imread gives with
// IMREAD_GRAYSCALE; alpha is dropped. A file that is cut off is an error. Fails with
// RESOURCE_EXHAUSTED if the pixels do not fit in memory.
CASCADE_EXPORT absl::StatusOr<Image> DecodeImage(std::string_view bytes,
                                                 PixelFormat format = PixelFormat::kGrey);

struct ImageHeader {
  Size size;            // As stored, before it is turned upright.
  int orientation = 1;  // EXIF's code.
  // About how much memory decoding takes beside the file and the image, if it grows with them.
  int64_t scratch_bytes = 0;
};

CASCADE_EXPORT absl::StatusOr<ImageHeader> ReadImageHeader(std::string_view bytes);

// The size that DecodeImage would give, from the header alone.
CASCADE_EXPORT absl::StatusOr<Size> ReadImageSize(std::string_view bytes);

// A view of raw pixels, after checking that `bytes` holds them all. A stride of 0 means that the
// rows have no padding. The last row needs none either way.
CASCADE_EXPORT absl::StatusOr<ImageView> ViewRawPixels(std::string_view bytes, Size size,
                                                       PixelFormat format, size_t stride = 0);

}  // namespace cascade
