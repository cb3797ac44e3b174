// Bilinear resampling with weights in 256ths, rounded once at the end. That is exact integer
// arithmetic, so blending rows first and columns second gives cv::resize's very pixels.

#include "cascade/detect/resample.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "cascade/detect/pyramid.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/detect/resample.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<int32_t, 16> kD32;
constexpr hn::Repartition<int16_t, decltype(kD32)> kD16;
constexpr hn::Repartition<uint8_t, decltype(kD32)> kD8;
constexpr int kLanes = hn::MaxLanes(kD32);
using Pairs = hn::Vec<decltype(kD16)>;  // Each output's left and right source pixel.

// An output pixel mixes source pixel `first` with `weight` 256ths of the one after.
struct Tap {
  int first;
  int weight;
};

HWY_INLINE Tap TapAt(int position, int source_size, double scale) {
  const double centre = scale * (position + 0.5) - 0.5;
  if (centre < 0 || source_size == 1) return {0, 0};
  if (centre >= source_size - 1) return {source_size - 2, 256};
  const int first = static_cast<int>(centre);
  return {first, static_cast<int>(std::rint((centre - first) * 256))};
}

// How one vector of neighbouring outputs finds its pairs in a source row.
struct alignas(64) Strip {
  int16_t weights[2 * kLanes];
  int32_t firsts[kLanes];
  // One load at `start`, a shuffle of its words and a shuffle of bytes within blocks of 16.
  int32_t words[kLanes];
  uint8_t bytes[4 * kLanes];
  int start;
  bool shuffles;  // False if the pairs lie too far apart for that.
};

Strip PlanStrip(int x, int source_width, double scale) {
  Strip strip{};
  for (int lane = 0; lane < kLanes; ++lane) {
    const Tap tap = TapAt(x + lane, source_width, scale);
    strip.firsts[lane] = tap.first;
    strip.weights[2 * lane] = 256 - tap.weight;
    strip.weights[2 * lane + 1] = tap.weight;
  }
  strip.start = std::min(strip.firsts[0], source_width - 4 * kLanes);
  strip.shuffles = strip.start >= 0;
  for (int lane = 0; lane < kLanes && strip.shuffles; ++lane) {
    const int block_word = (strip.firsts[lane & ~3] - strip.start) / 4;
    const int byte = strip.firsts[lane] - strip.start - 4 * block_word;
    strip.words[lane] = std::min(block_word + lane % 4, kLanes - 1);
    strip.bytes[4 * lane] = byte;
    strip.bytes[4 * lane + 2] = byte + 1;
    strip.bytes[4 * lane + 1] = strip.bytes[4 * lane + 3] = 0x80;
    strip.shuffles = byte < 15 && strip.firsts[lane] + 1 - strip.start < 4 * kLanes;
  }
  return strip;
}

HWY_INLINE Pairs ShufflePairs(const Strip& strip, const uint8_t* row) {
  const auto words = hn::TableLookupLanes(hn::BitCast(kD32, hn::LoadU(kD8, row + strip.start)),
                                          hn::SetTableIndices(kD32, strip.words));
  return hn::BitCast(kD16,
                     hn::TableLookupBytesOr0(hn::BitCast(kD8, words), hn::LoadU(kD8, strip.bytes)));
}

HWY_INLINE void Blend(Pairs upper, Pairs lower, int lower_weight, const Strip& strip,
                      uint8_t* out) {
  // Lowered by 32768 to suit a signed multiplication, which the last constant makes up for.
  const Pairs column = upper * hn::Set(kD16, 256 - lower_weight) +
                       lower * hn::Set(kD16, lower_weight) + hn::SignBit(kD16);
  auto odd = hn::Zero(kD32);
  const auto even = hn::ReorderWidenMulAccumulate(kD32, column, hn::LoadU(kD16, strip.weights),
                                                  hn::Zero(kD32), odd);
  const auto sum = hn::RearrangeToOddPlusEven(even, odd) + hn::Set(kD32, 32768 * 257);
  const hn::Rebind<uint8_t, decltype(kD32)> bytes;
  hn::StoreU(
      hn::U8FromU32(hn::BitCast(hn::RebindToUnsigned<decltype(kD32)>(), hn::ShiftRight<16>(sum))),
      bytes, out);
}

void ResampleRegion(ImageView grey, Scale scale, const Box& region, uint8_t* out, size_t stride) {
  // The last strip ends with the region, and so may overlap the one before.
  const int width = std::max(region.width, kLanes);
  const auto strip_x = [&](size_t s) { return std::min<int>(s * kLanes, width - kLanes); };
  std::vector<Strip> strips((width + kLanes - 1) / kLanes);
  bool shuffles = true;
  for (size_t s = 0; s < strips.size(); ++s) {
    strips[s] = PlanStrip(region.x + strip_x(s), grey.width, scale.x);
    shuffles &= strips[s].shuffles;
  }

  std::vector<uint8_t> picked(shuffles ? 0 : strips.size() * 4 * kLanes);
  uint8_t narrow[kLanes];
  for (int y = 0; y < region.height; ++y, out += stride) {
    const Tap tap = TapAt(region.y + y, grey.height, scale.y);
    const uint8_t* upper = grey.row(tap.first);
    const uint8_t* lower = grey.row(std::min(tap.first + 1, grey.height - 1));
    uint8_t* row = region.width < kLanes ? narrow : out;
    if (shuffles) {
      for (size_t s = 0; const Strip& strip : strips) {
        Blend(ShufflePairs(strip, upper), ShufflePairs(strip, lower), tap.weight, strip,
              row + strip_x(s++));
      }
    } else {
      // The whole row is picked first: a vector load just after narrow stores would stall.
      for (uint8_t* pair = picked.data(); const Strip& strip : strips) {
        for (const int first : strip.firsts) {
          std::memcpy(pair, upper + first, 2);
          std::memcpy(pair + 2 * kLanes, lower + first, 2);
          pair += 2;
        }
        pair += 2 * kLanes;
      }
      const auto widen = [](const uint8_t* pairs) HWY_ATTR {
        return hn::PromoteTo(kD16, hn::LoadU(hn::Rebind<uint8_t, decltype(kD16)>(), pairs));
      };
      for (size_t s = 0; s < strips.size(); ++s) {
        const uint8_t* pairs = &picked[s * 4 * kLanes];
        Blend(widen(pairs), widen(pairs + 2 * kLanes), tap.weight, strips[s], row + strip_x(s));
      }
    }
    if (row == narrow) std::copy_n(narrow, region.width, out);
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(ResampleRegion);

void ResampleInto(ImageView grey, Scale scale, const Box& region, uint8_t* out, size_t stride) {
  if (scale.x == 1 && scale.y == 1 &&
      Intersection(region, {0, 0, grey.width, grey.height}) == region) {
    for (int y = 0; y < region.height; ++y) {
      std::copy_n(grey.row(region.y + y) + region.x, region.width, out + y * stride);
    }
    return;
  }
  Image doubled;  // The kernel reads pixels in pairs.
  if (grey.width == 1) {
    doubled = Image({2, grey.height});
    for (int y = 0; y < grey.height; ++y) std::fill_n(doubled.row(y), 2, *grey.row(y));
    grey = doubled;
  }
  HWY_DYNAMIC_DISPATCH(ResampleRegion)(grey, scale, region, out, stride);
}

Image Resample(ImageView grey, Size level_size, const Box& region) {
  Image pixels(region.size());
  ResampleInto(grey, ScaleBetween(grey.size(), level_size), region, pixels.row(0), pixels.stride());
  return pixels;
}

}  // namespace cascade
#endif
