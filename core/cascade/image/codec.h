#pragma once

#include <cstdint>
#include <string_view>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cascade/image/decode.h"
#include "cascade/image/image.h"

namespace cascade {

// One image format. Its errors give the bare cause, to which the caller adds the format's name.
struct Codec {
  const char* name;
  absl::StatusOr<ImageHeader> (*read_header)(std::string_view bytes);
  // Fills `image`, which is grey or RGB and has the size that the header gave.
  absl::Status (*read_pixels)(std::string_view bytes, Image& image);
};

extern const Codec kJpegCodec;
extern const Codec kPngCodec;
extern const Codec kWebpCodec;
extern const Codec kTiffCodec;
extern const Codec kBmpCodec;
extern const Codec kPnmCodec;

inline constexpr char kCutOff[] = "the file is cut off before the end of the picture";

inline const uint8_t* AsBytes(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// Stores a colour in a grey or RGB row. The grey is that of OpenCV's file readers, which round
// differently from cv::cvtColor.
inline void StorePixel(int red, int green, int blue, PixelFormat format, uint8_t* row, int x) {
  if (format == PixelFormat::kGrey) {
    row[x] = (red * 4899 + green * 9617 + blue * 1868 + (1 << 13)) >> 14;
  } else {
    row[3 * x] = red;
    row[3 * x + 1] = green;
    row[3 * x + 2] = blue;
  }
}

}  // namespace cascade
