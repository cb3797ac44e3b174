#include "cascade/dataset/vec.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"

namespace cascade {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr int kMaxSampleArea = 1024 * 1024;

// Each sample follows as a zero byte and then 16 bits a pixel.
struct Header {
  int32_t count = 0;
  int32_t area = 0;
  int32_t unused = 0;
};

size_t SampleBytes(int area) { return 1 + 2 * static_cast<size_t>(area); }

uint8_t Pixel(std::string_view bytes, int area, int sample, int index) {
  return bytes[sizeof(Header) + sample * SampleBytes(area) + 1 + 2 * index];
}

// Pixels one row apart are more alike than those a pixel nearer or farther in the file.
Size GuessShape(std::string_view bytes, int area, int count) {
  const int samples = std::clamp((1 << 17) / area, 1, count);
  const auto difference = [&](int distance) {
    int64_t sum = 0;
    for (int i = 0; i < samples; ++i) {
      const int sample = static_cast<int>(int64_t{i} * count / samples);
      for (int at = distance; at < area; ++at) {
        sum += std::abs(Pixel(bytes, area, sample, at) - Pixel(bytes, area, sample, at - distance));
      }
    }
    return 1 + static_cast<double>(sum) / samples / (area - distance);
  };
  Size best{area, 1};
  double best_dip = 0;
  for (int width = 2; width <= area / 2; ++width) {
    const int height = area / width;
    if (area % width != 0 || std::max(width, height) > 1024) continue;
    // Where the pixels say nothing, the squarest shape wins.
    const double squareness = 1.0 * std::min(width, height) / std::max(width, height);
    const double dip =
        (difference(width - 1) + difference(width + 1)) / difference(width) + 1e-3 * squareness;
    if (dip > best_dip) {
      best = {width, height};
      best_dip = dip;
    }
  }
  return best;
}

}  // namespace

absl::StatusOr<VecInfo> InspectVec(std::string_view bytes) {
  Header header;
  if (bytes.size() >= sizeof header) std::memcpy(&header, bytes.data(), sizeof header);
  if (header.count < 0 || header.area < 1 || header.area > kMaxSampleArea) {
    return absl::InvalidArgumentError("not a .vec file: it does not start with a .vec header");
  }
  const size_t count = (bytes.size() - sizeof header) / SampleBytes(header.area);
  if (count == 0) return absl::InvalidArgumentError("the .vec file holds no samples");
  VecInfo info{.count = static_cast<int>(count), .declared = header.count};
  for (int sample = 0; sample < info.count; ++sample) {
    const char* start = bytes.data() + sizeof header + sample * SampleBytes(header.area);
    char high_bytes = 0;
    for (int i = 0; i <= header.area; ++i) high_bytes |= start[2 * i];
    if (high_bytes != 0) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "sample %d of the .vec file is damaged; were files of different sizes merged?",
          sample + 1));
    }
  }
  info.size = GuessShape(bytes, header.area, info.count);
  return info;
}

absl::StatusOr<std::vector<Image>> ReadVec(std::string_view bytes, Size size) {
  CASCADE_ASSIGN_OR_RETURN(const VecInfo info, InspectVec(bytes));
  const int area = static_cast<int>(info.size.area());
  if (size.empty() || size.area() != area) {
    return absl::InvalidArgumentError(
        absl::StrFormat("the .vec file's samples have %d pixels (they look like %dx%d), not %dx%d",
                        area, info.size.width, info.size.height, size.width, size.height));
  }
  std::vector<Image> samples;
  samples.reserve(info.count);
  for (int sample = 0; sample < info.count; ++sample) {
    uint8_t* pixels = samples.emplace_back(size).row(0);
    for (int i = 0; i < area; ++i) pixels[i] = Pixel(bytes, area, sample, i);
  }
  return samples;
}

std::string WriteVec(std::span<const ImageView> samples) {
  const Header header{static_cast<int32_t>(samples.size()),
                      samples.empty() ? 0 : static_cast<int32_t>(samples[0].size().area())};
  std::string bytes(sizeof header + samples.size() * SampleBytes(header.area), '\0');
  std::memcpy(bytes.data(), &header, sizeof header);
  char* out = bytes.data() + sizeof header;
  for (const ImageView& sample : samples) {
    ++out;
    for (int y = 0; y < sample.height; ++y) {
      for (int x = 0; x < sample.width; ++x, out += 2) *out = static_cast<char>(sample.row(y)[x]);
    }
  }
  return bytes;
}

}  // namespace cascade
