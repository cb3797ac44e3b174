// Netpbm's PBM, PGM and PPM, in their text and binary forms.

#include <algorithm>
#include <charconv>
#include <vector>

#include <absl/strings/ascii.h>

#include "cascade/base/status_macros.h"
#include "cascade/image/codec.h"

namespace cascade {
namespace {

struct Pnm {
  Size size;
  bool text = false;
  bool bitmap = false;  // One bit a pixel, of which 1 is black.
  int channels = 1;
  int max_value = 1;
  std::string_view rest;  // What has not been read yet.

  bool deep() const { return max_value > 255; }
  int64_t samples_per_row() const { return int64_t{size.width} * channels; }
  // Of the binary form; for text it is the least.
  int64_t row_bytes() const {
    if (text) return samples_per_row();
    return bitmap ? (samples_per_row() + 7) / 8 : samples_per_row() * (deep() ? 2 : 1);
  }
};

// Skips space and comments. The pixels of a text bitmap need no space between them, so `digits`
// is 1 for those.
absl::StatusOr<int> TakeNumber(std::string_view& text, size_t digits = std::string_view::npos) {
  while (!text.empty() && (absl::ascii_isspace(text[0]) || text[0] == '#')) {
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  }
  if (text.empty()) return absl::InvalidArgumentError(kCutOff);
  int number = 0;
  const std::string_view word = text.substr(0, digits);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || number < 0) return absl::InvalidArgumentError(kDamaged);
  text.remove_prefix(end - text.data());
  return number;
}

absl::StatusOr<Pnm> Open(std::string_view bytes) {
  const int kind = bytes[1] - '1';
  Pnm pnm{.text = kind < 3,
          .bitmap = kind % 3 == 0,
          .channels = kind % 3 == 2 ? 3 : 1,
          .rest = bytes.substr(2)};
  CASCADE_ASSIGN_OR_RETURN(pnm.size.width, TakeNumber(pnm.rest));
  CASCADE_ASSIGN_OR_RETURN(pnm.size.height, TakeNumber(pnm.rest));
  if (!pnm.bitmap) {
    CASCADE_ASSIGN_OR_RETURN(pnm.max_value, TakeNumber(pnm.rest));
  }
  if (pnm.max_value == 0 || pnm.max_value > 65'535) return absl::InvalidArgumentError(kBadHeader);
  if (!pnm.rest.empty()) pnm.rest.remove_prefix(1);  // One space ends the header.
  if (pnm.size.height > 0 && pnm.row_bytes() > std::ssize(pnm.rest) / pnm.size.height) {
    return absl::InvalidArgumentError(kCutOff);
  }
  return pnm;
}

// As OpenCV does, this stretches text samples to the full range, and binary ones not.
absl::Status TakeTextRow(Pnm& pnm, std::vector<uint8_t>& samples) {
  for (uint8_t& sample : samples) {
    CASCADE_ASSIGN_OR_RETURN(int value,
                             TakeNumber(pnm.rest, pnm.bitmap ? 1 : std::string_view::npos));
    value = std::min(value, pnm.max_value);
    if (pnm.bitmap) value = 1 - value;
    sample = pnm.deep() ? value >> 8 : value * 255 / pnm.max_value;
  }
  return absl::OkStatus();
}

// Gives a byte for each sample, in the file itself or in `samples`.
const uint8_t* TakeBinaryRow(Pnm& pnm, std::vector<uint8_t>& samples) {
  const uint8_t* row = AsBytes(pnm.rest);
  pnm.rest.remove_prefix(pnm.row_bytes());
  if (!pnm.bitmap && !pnm.deep()) return row;
  for (size_t i = 0; i < samples.size(); ++i) {
    samples[i] = pnm.deep() ? row[2 * i] : 255 * (1 - PackedValue(row, i, 1));
  }
  return samples.data();
}

absl::StatusOr<ImageHeader> ReadHeader(std::string_view bytes) {
  CASCADE_ASSIGN_OR_RETURN(const Pnm pnm, Open(bytes));
  return ImageHeader{pnm.size};
}

absl::Status ReadPixels(std::string_view bytes, Image& image) {
  CASCADE_ASSIGN_OR_RETURN(Pnm pnm, Open(bytes));
  std::vector<uint8_t> samples(pnm.samples_per_row());
  for (int y = 0; y < image.height(); ++y) {
    if (pnm.text) CASCADE_RETURN_IF_ERROR(TakeTextRow(pnm, samples));
    const uint8_t* row = pnm.text ? samples.data() : TakeBinaryRow(pnm, samples);
    if (pnm.channels == ChannelCount(image.format())) {
      std::copy_n(row, samples.size(), image.row(y));
    } else if (pnm.channels == 1) {
      StoreRow(image, y, [row](int x) { return Rgb{row[x], row[x], row[x]}; });
    } else {
      StoreRow(image, y, [row](int x) { return Rgb{row[3 * x], row[3 * x + 1], row[3 * x + 2]}; });
    }
  }
  return absl::OkStatus();
}

}  // namespace

const Codec kPnmCodec{"PNM", ReadHeader, ReadPixels};

}  // namespace cascade
