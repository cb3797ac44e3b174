// Windows and OS/2 bitmaps: with a palette, run-length encoded, or in true colour.

#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <vector>

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"

namespace cascade {
namespace {

constexpr size_t kFileHeaderBytes = 14;
constexpr size_t kOs2HeaderBytes = 12;
constexpr size_t kWindowsHeaderBytes = 40;  // Later versions add to it.

// The values of the header's compression field.
constexpr uint32_t kPlain = 0;
constexpr uint32_t kRunsOfBytes = 1;
constexpr uint32_t kRunsOfNibbles = 2;
constexpr uint32_t kMasked = 3;

// Bytes past the end count as zeros.
uint32_t LittleEndian(std::string_view bytes, size_t at, size_t count) {
  uint32_t value = 0;
  for (size_t i = 0; i < count && at + i < bytes.size(); ++i) {
    value |= uint32_t{AsBytes(bytes)[at + i]} << 8 * i;
  }
  return value;
}

struct Bmp {
  Size size;
  bool top_first = false;
  int bits = 0;  // A pixel.
  bool runs = false;
  std::array<uint32_t, 3> masks{0xFF0000, 0xFF00, 0xFF};  // Red, green and blue.
  std::array<Rgb, 256> palette{};
  std::string_view pixels;

  int64_t stride() const { return (int64_t{size.width} * bits + 31) / 32 * 4; }
  int ImageRow(int stored_row) const {
    return top_first ? stored_row : size.height - 1 - stored_row;
  }
};

bool Suits(uint32_t compression, int bits) {
  switch (compression) {
    case kPlain:
      return bits == 24 || (bits <= 32 && std::has_single_bit(static_cast<unsigned>(bits)));
    case kRunsOfBytes:
      return bits == 8;
    case kRunsOfNibbles:
      return bits == 4;
    case kMasked:
      return bits == 16 || bits == 32;
    default:
      return false;
  }
}

absl::StatusOr<Bmp> Open(std::string_view bytes) {
  const auto field = [&](size_t at, size_t count = 4) { return LittleEndian(bytes, at, count); };
  const size_t pixels_at = field(10);
  const size_t header_bytes = field(kFileHeaderBytes);
  const size_t palette_at = kFileHeaderBytes + header_bytes;
  if (bytes.size() <= std::max(pixels_at, palette_at)) return absl::InvalidArgumentError(kCutOff);

  const bool os2 = header_bytes == kOs2HeaderBytes;
  const auto width = static_cast<int32_t>(os2 ? field(18, 2) : field(18));
  const auto height = static_cast<int32_t>(os2 ? field(20, 2) : field(22));
  if ((!os2 && header_bytes < kWindowsHeaderBytes) || pixels_at < palette_at || width < 0 ||
      height == INT_MIN) {
    return absl::InvalidArgumentError(kBadHeader);
  }
  const uint32_t compression = os2 ? kPlain : field(30);
  Bmp bmp{.size = {width, std::abs(height)},
          .top_first = height < 0,
          .bits = static_cast<int>(field(os2 ? 24 : 28, 2)),
          .runs = compression == kRunsOfBytes || compression == kRunsOfNibbles,
          .pixels = bytes.substr(pixels_at)};
  if (!Suits(compression, bmp.bits)) {
    return absl::InvalidArgumentError("its depth or its compression is an unusual one");
  }

  if (bmp.bits == 16) bmp.masks = {0x7C00, 0x3E0, 0x1F};
  if (compression == kMasked) bmp.masks = {field(54), field(58), field(62)};
  if (std::ranges::count(bmp.masks, 0) != 0) return absl::InvalidArgumentError(kBadHeader);
  const size_t entry_bytes = os2 ? 3 : 4;
  for (size_t i = 0; i < std::min((pixels_at - palette_at) / entry_bytes, bmp.palette.size());
       ++i) {
    const uint8_t* entry = AsBytes(bytes) + palette_at + i * entry_bytes;
    bmp.palette[i] = {entry[2], entry[1], entry[0]};
  }

  // The last row needs no padding.
  const int64_t padding = bmp.stride() - (int64_t{width} * bmp.bits + 7) / 8;
  if (!bmp.runs && height != 0 &&
      bmp.stride() > (std::ssize(bmp.pixels) + padding) / bmp.size.height) {
    return absl::InvalidArgumentError(kCutOff);
  }
  return bmp;
}

template <class Word>
void StoreMaskedRow(const Bmp& bmp, const uint8_t* row, Image& image, int y) {
  StoreRow(image, y, [row, masks = bmp.masks](int x) {
    uint32_t word = 0;
    for (size_t i = 0; i < sizeof(Word); ++i) word |= uint32_t{row[x * sizeof(Word) + i]} << 8 * i;
    const auto part = [word](uint32_t mask) {
      return static_cast<uint8_t>((word & mask) << std::countl_zero(mask) >> 24);
    };
    return Rgb{part(masks[0]), part(masks[1]), part(masks[2])};
  });
}

void ReadRows(const Bmp& bmp, Image& image) {
  const bool usual_masks = bmp.bits >= 24 && bmp.masks == Bmp().masks;
  for (int stored = 0; stored < image.height(); ++stored) {
    const uint8_t* row = AsBytes(bmp.pixels) + stored * bmp.stride();
    const int y = bmp.ImageRow(stored);
    if (usual_masks) {
      StoreRow(image, y, [row, step = bmp.bits / 8](int x) {
        return Rgb{row[x * step + 2], row[x * step + 1], row[x * step]};
      });
    } else if (bmp.bits == 32) {
      StoreMaskedRow<uint32_t>(bmp, row, image, y);
    } else if (bmp.bits == 16) {
      StoreMaskedRow<uint16_t>(bmp, row, image, y);
    } else if (bmp.bits == 8) {
      StoreRow(image, y, [row, &bmp](int x) { return bmp.palette[row[x]]; });
    } else {
      StoreRow(image, y, [row, &bmp](int x) { return bmp.palette[PackedValue(row, x, bmp.bits)]; });
    }
  }
}

// Each code is a count and the pixels to repeat, or a zero and an escape. Pixels that the codes
// skip have the first colour, and those beyond the end of their row are dropped.
absl::Status ReadRuns(const Bmp& bmp, Image& image) {
  constexpr int kEndOfRow = 0;
  constexpr int kEndOfPicture = 1;
  constexpr int kJump = 2;  // Any higher escape counts the pixels that follow as they are.

  std::vector<uint8_t> indices(image.width());
  size_t x = 0;
  int stored = 0;
  const auto finish_rows = [&](int count) {
    for (const int end = std::min(stored + count, image.height()); stored < end; ++stored) {
      StoreRow(image, bmp.ImageRow(stored), [&](int i) { return bmp.palette[indices[i]]; });
      std::ranges::fill(indices, 0);
    }
  };
  const auto put = [&](const uint8_t* values, int count, int period) {
    for (int i = 0; i < count && x < indices.size(); ++i) {
      indices[x++] = PackedValue(values, i % period, bmp.bits);
    }
  };
  for (std::string_view rest = bmp.pixels; stored < image.height();) {
    if (rest.size() < 2) return absl::InvalidArgumentError(kCutOff);
    const uint8_t* code = AsBytes(rest);
    const int escape = code[0] == 0 ? code[1] : -1;
    const size_t length = 2 + (escape > kJump    ? (escape * bmp.bits + 15) / 16 * 2
                               : escape == kJump ? 2
                                                 : 0);
    if (rest.size() < length) return absl::InvalidArgumentError(kCutOff);
    rest.remove_prefix(length);
    if (escape < 0) {
      put(code + 1, code[0], 8 / bmp.bits);
    } else if (escape == kEndOfRow) {
      finish_rows(1);
      x = 0;
    } else if (escape == kEndOfPicture) {
      finish_rows(image.height());
    } else if (escape == kJump) {
      x += code[2];
      finish_rows(code[3]);
    } else {
      put(code + 2, escape, escape);
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  CASCADE_ASSIGN_OR_RETURN(const Bmp bmp, Open(bytes));
  return ImageHeader{bmp.size};
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  CASCADE_ASSIGN_OR_RETURN(const Bmp bmp, Open(bytes));
  if (bmp.runs) return ReadRuns(bmp, image);
  ReadRows(bmp, image);
  return absl::OkStatus();
}

}  // namespace

const Codec kBmpCodec{"BMP", ReadHeader, ReadPixels};

}  // namespace cascade
