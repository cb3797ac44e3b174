// The uncompressed formats, through stb_image.

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <memory>

#include <stb/stb_image.h>

#include "cascade/image/codec.h"

namespace cascade {
namespace {

// Feeds stb_image and notices when it runs out of bytes, where it would go on with zeros.
struct Source {
  static int Read(void* self, char* target, int count) {
    Source& source = *static_cast<Source*>(self);
    if (source.lookahead == nullptr) source.lookahead = target;
    const int copied = static_cast<int>(source.rest.copy(target, count));
    source.rest.remove_prefix(copied);
    if (copied < (target == source.lookahead ? 1 : count)) source.cut_off = true;
    return copied;
  }
  static void Skip(void* self, int count) {
    std::string_view& rest = static_cast<Source*>(self)->rest;
    rest.remove_prefix(std::min<size_t>(count, rest.size()));
  }
  static int AtEnd(void* self) { return static_cast<Source*>(self)->rest.empty() ? 1 : 0; }

  std::string_view rest;
  const char* lookahead = nullptr;  // stb_image's own buffer, which need not be filled.
  bool cut_off = false;
};

bool IsDeep(std::string_view bytes) {
  return stbi_is_16_bit_from_memory(AsBytes(bytes), static_cast<int>(bytes.size())) != 0;
}

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  Size size;
  int channels = 0;
  if (stbi_info_from_memory(AsBytes(bytes), static_cast<int>(bytes.size()), &size.width,
                            &size.height, &channels) == 0 ||
      size.width < 0 || size.height == INT_MIN) {
    return absl::InvalidArgumentError("its header is damaged, or its pixels are compressed");
  }
  const bool bmp = bytes.starts_with("BM");
  if (bmp) size.height = std::abs(size.height);  // Negative where the top row comes first.
  const int least_bits = bmp ? 1 : channels * (IsDeep(bytes) ? 16 : 8);
  if (std::abs(size.area()) > static_cast<int64_t>(bytes.size() * 8 / least_bits)) {
    return absl::InvalidArgumentError(kCutOff);
  }
  return ImageHeader{.size = size,
                     .scratch_bytes = size.area() * std::max(channels, least_bits / 8)};
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  static constexpr stbi_io_callbacks kCallbacks{Source::Read, Source::Skip, Source::AtEnd};
  Source source{bytes};
  Size size;
  int channels = 0;
  const bool deep = IsDeep(bytes);
  const auto load = [&](auto loader) -> void* {
    return loader(&kCallbacks, &source, &size.width, &size.height, &channels, 0);
  };
  const std::unique_ptr<void, decltype(&stbi_image_free)> pixels(
      deep ? load(stbi_load_16_from_callbacks) : load(stbi_load_from_callbacks), stbi_image_free);
  if (source.cut_off) return absl::InvalidArgumentError(kCutOff);
  if (pixels == nullptr || size != image.size()) {
    return absl::InvalidArgumentError("the file is damaged");
  }
  // Samples of 16 bits come as the file has them, with the high byte first.
  const int sample = deep ? 2 : 1;
  const int next = channels >= 3 ? sample : 0;
  const auto* in = static_cast<const uint8_t*>(pixels.get());
  if (!deep && channels == ChannelCount(image.format())) {
    std::copy_n(in, size.area() * channels, image.row(0));
    return absl::OkStatus();
  }
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x, in += channels * sample) {
      StorePixel(in[0], in[next], in[2 * next], image.format(), image.row(y), x);
    }
  }
  return absl::OkStatus();
}

}  // namespace

const Codec kBmpCodec{"BMP", ReadHeader, ReadPixels};
const Codec kPnmCodec{"PNM", ReadHeader, ReadPixels};

}  // namespace cascade
