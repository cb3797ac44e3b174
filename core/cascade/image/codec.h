#pragma once

#include <cstddef>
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
inline constexpr char kBadHeader[] = "its header is damaged";
inline constexpr char kDamaged[] = "the file is damaged or cut off";

inline const uint8_t* AsBytes(std::string_view bytes) {
  return reinterpret_cast<const uint8_t*>(bytes.data());
}

// The value at `index` of a row that has 8, 4, 2 or 1 `bits` for each, the highest first.
inline int PackedValue(const uint8_t* row, size_t index, int bits) {
  return row[index * bits / 8] >> (8 - bits - index * bits % 8) & ((1 << bits) - 1);
}

struct Rgb {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
};

// Fills row `y` of a grey or RGB image with `colour_at(x)`. The grey is that of OpenCV's file
// readers, which round differently from cv::cvtColor.
template <class ColourAt>
void StoreRow(Image& image, int y, ColourAt colour_at) {
  uint8_t* out = image.row(y);
  const int width = image.width();
  if (image.format() == PixelFormat::kGrey) {
    for (int x = 0; x < width; ++x) {
      const Rgb colour = colour_at(x);
      out[x] = (colour.red * 4899 + colour.green * 9617 + colour.blue * 1868 + (1 << 13)) >> 14;
    }
    return;
  }
  for (int x = 0; x < width; ++x) {
    const Rgb colour = colour_at(x);
    out[3 * x] = colour.red;
    out[3 * x + 1] = colour.green;
    out[3 * x + 2] = colour.blue;
  }
}

}  // namespace cascade
