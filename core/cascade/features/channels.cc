#include "cascade/features/channels.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/features/channels.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr U16 kU16;
constexpr I16 kI16;
constexpr int kLanes = kLanesOf<U16>;
using Words = hn::Vec<U16>;

constexpr int kDirections = 6;
// The cells beyond the block that the blur and the smoothing reach.
constexpr int kReach = 3;

// Rows pass through rings that stay in the cache. Sums are in 64ths of a grey level.
class Rings {
 public:
  // Within a row of cells: the directions, then these.
  enum { kSize = kDirections, kLuma, kParts };
  static constexpr int kRows = 8 + 4 + 1;

  Rings(uint16_t* memory, int pitch) : memory_(memory), pitch_(pitch) {}

  // Column 0 of each is the cell at -kReach.
  uint16_t* sums(int y, int part) const { return Row(y & 7, part); }
  uint16_t* normalised(int y, int part) const { return Row(8 + (y & 3), part); }
  uint16_t* across(int part) const { return Row(12, part); }

 private:
  uint16_t* Row(int row, int part) const { return memory_ + (row * kParts + part) * pitch_; }

  uint16_t* memory_;
  int pitch_;
};

HWY_INLINE Words Load(const uint16_t* at) { return hn::LoadU(kU16, at); }
HWY_INLINE Words Times(Words value, double fraction) {
  return hn::MulHigh(value, hn::Set(kU16, static_cast<uint16_t>(std::lround(fraction * 65536))));
}
HWY_INLINE Words Smooth(Words a, Words b, Words c) {
  return hn::AverageRound(hn::AverageRound(a, c), b);
}
// With the weights 1-2-2-2-1.
template <class At>
HWY_INLINE Words Blur(At at) {
  return hn::AverageRound(Smooth(at(-2), at(0), at(2)), hn::AverageRound(at(-1), at(1)));
}

HWY_INLINE void StoreChannel(Words value, int8_t* out) {
  const hn::Rebind<int8_t, U16> bytes;
  hn::StoreU(hn::DemoteTo(bytes, hn::BitCast(kI16, value) - hn::Set(kI16, 128)), bytes, out);
}

// Adds how far a gradient reaches across each of the six directions.
HWY_INLINE void AddCrossings(Words dx, Words dy, Words (&crossings)[kDirections]) {
  const auto x = hn::ShiftLeft<3>(hn::BitCast(kI16, dx));  // Times sin 30 degrees, in 16ths.
  const auto y = hn::ShiftLeft<3>(hn::BitCast(kI16, dy));
  const auto cos30 = hn::Set(kI16, 28378);
  const auto far_x = hn::MulHigh(hn::ShiftLeft<2>(x), cos30);
  const auto far_y = hn::MulHigh(hn::ShiftLeft<2>(y), cos30);
  const hn::Vec<I16> across[] = {y + y, far_y - x, y - far_x, x + x, y + far_x, far_y + x};
  for (int k = 0; k < kDirections; ++k) {
    crossings[k] = crossings[k] + hn::BitCast(kU16, hn::Abs(across[k]));
  }
}

// `pixels` is the top left of the row's first cell.
HWY_INLINE void SumCells(const uint8_t* pixels, ptrdiff_t stride, int columns, const Rings& rings,
                         int y) {
  for (int i = 0; i < columns; i += kLanes, pixels += 2 * kLanes) {
    const auto at = [&](int dx, int dy) HWY_ATTR {
      const int odd = dx & 1;
      const Words pair = hn::BitCast(kU16, hn::LoadU(U8(), pixels + dy * stride + dx - odd));
      return odd != 0 ? hn::ShiftRight<8>(pair) : pair & hn::Set(kU16, 0xFF);
    };
    Words crossings[kDirections];
    for (Words& crossing : crossings) crossing = hn::Zero(kU16);
    for (int row = 0; row < 2; ++row) {
      for (int column = 0; column < 2; ++column) {
        AddCrossings(at(column + 1, row) - at(column - 1, row),
                     at(column, row + 1) - at(column, row - 1), crossings);
      }
    }
    const Words luma = hn::ShiftLeft<4>(at(0, 0) + at(1, 0) + at(0, 1) + at(1, 1));
    // The second difference of |sin| is zero but at its kink, so this is the share of the gradients
    // that lie within 30 degrees of a direction, with no angle and no root computed.
    Words sizes = hn::Zero(kU16);
    for (int k = 0; k < kDirections; ++k) {
      const Words beside = crossings[(k + 1) % kDirections] + crossings[(k + 5) % kDirections];
      const Words share = hn::SaturatedSub(beside, crossings[k] + Times(crossings[k], 0.7320508));
      hn::Store(share, kU16, rings.sums(y, k) + i);
      sizes = sizes + share;
    }
    hn::Store(sizes, kU16, rings.sums(y, Rings::kSize) + i);
    hn::Store(luma, kU16, rings.sums(y, Rings::kLuma) + i);
  }
}

// 2^24 / value, for values above 256.
HWY_INLINE Words Inverse(Words value) {
  const auto invert = [](hn::Vec<U32> half) HWY_ATTR {
    const auto real = hn::ConvertTo(F32(), hn::BitCast(I32(), half));
    return hn::BitCast(U32(), hn::NearestInt(hn::Set(F32(), 0x1p24F) / real));
  };
  const auto pairs = hn::BitCast(U32(), value);
  return hn::BitCast(kU16, invert(pairs & hn::Set(U32(), 0xFFFF)) |
                               hn::ShiftLeft<16>(invert(hn::ShiftRight<16>(pairs))));
}

// Leaves the gradients in 256ths of N, and the contrast in the luma's place.
HWY_INLINE void Normalise(int columns, const Rings& rings, int y) {
  for (const int part : {Rings::kSize, Rings::kLuma}) {
    for (int i = 0; i < columns; i += kLanes) {
      hn::Store(Blur([&](int dy) HWY_ATTR { return Load(rings.sums(y + dy, part) + i); }), kU16,
                rings.across(part) + i);
    }
  }
  for (int i = 0; i < columns; i += kLanes) {
    const auto blurred = [&](int part) HWY_ATTR {
      return Blur([&](int dx) HWY_ATTR { return Load(rings.across(part) + i + dx); });
    };
    // Saturating, for the lanes beyond the row, which may hold anything.
    const Words inverse = Inverse(hn::SaturatedAdd(blurred(Rings::kSize), hn::Set(kU16, 257)));
    for (int part = 0; part <= Rings::kSize; ++part) {
      hn::Store(hn::MulHigh(Load(rings.sums(y, part) + i), inverse), kU16,
                rings.normalised(y, part) + i);
    }
    const Words luma = Load(rings.sums(y, Rings::kLuma) + i);
    const Words around = blurred(Rings::kLuma);
    const auto excess = [&](Words a, Words b) HWY_ATTR {
      return Times(hn::MulHigh(hn::SaturatedSub(a, b), inverse), 80.0 / 256);
    };
    hn::Store(hn::Set(kU16, 128) + excess(luma, around) - excess(around, luma), kU16,
              rings.normalised(y, Rings::kLuma) + i);
  }
}

HWY_INLINE void Finish(int columns, const Rings& rings, int y, int8_t* out, int pitch) {
  for (int part = 0; part <= Rings::kSize; ++part) {
    for (int i = 0; i < columns + 2 * kReach; i += kLanes) {
      const auto at = [&](int dy) HWY_ATTR { return Load(rings.normalised(y + dy, part) + i); };
      hn::Store(Smooth(at(-1), at(0), at(1)), kU16, rings.across(part) + i);
    }
  }
  for (int part = 0; part <= Rings::kSize; ++part) {
    const uint16_t* row = rings.across(part) + kReach;
    const int channel = part == Rings::kSize ? kGradientChannel : kDirectionChannel + part;
    for (int i = 0; i < columns; i += kLanes) {
      // Three straight lines that follow 8 * sqrt(x).
      const Words x = Smooth(Load(row + i - 1), Load(row + i), Load(row + i + 1));
      const Words root =
          hn::Min(hn::Min(x + hn::ShiftRight<1>(x), Times(x, 0.375) + hn::Set(kU16, 34)),
                  Times(x, 0.164) + hn::Set(kU16, 88));
      StoreChannel(root, out + channel * pitch + i);
    }
  }
  for (int i = 0; i < columns; i += kLanes) {
    StoreChannel(hn::ShiftRight<6>(Load(rings.sums(y, Rings::kLuma) + kReach + i)),
                 out + kLumaChannel * pitch + i);
    StoreChannel(Load(rings.normalised(y, Rings::kLuma) + kReach + i),
                 out + kContrastChannel * pitch + i);
  }
}

void ComputeChannels(const uint8_t* luma, ptrdiff_t stride, Size cells, uint16_t* scratch,
                     int8_t* out, int pitch, int row_stride) {
  const int columns = cells.width + 2 * kReach;
  const Rings rings(scratch, CeilDiv(columns, kWord) * kWord);
  for (int y = -kReach; y < cells.height + kReach; ++y) {
    SumCells(luma + kCellSide * (y * stride - kReach), stride, columns, rings, y);
    if (y >= 1) Normalise(columns, rings, y - 2);
    if (y >= kReach) Finish(cells.width, rings, y - kReach, out + (y - kReach) * row_stride, pitch);
  }
}

void Subtract(const uint8_t* plus, const uint8_t* minus, size_t count, uint8_t* out) {
  const hn::RebindToSigned<U8> d;
  const auto load = [&](const uint8_t* at)
                        HWY_ATTR { return hn::BitCast(d, hn::LoadU(U8(), at)) ^ hn::SignBit(d); };
  size_t i = 0;
  for (; i + kLanesOf<U8> <= count; i += kLanesOf<U8>) {
    const auto difference = hn::SaturatedSub(load(plus + i), load(minus + i));
    hn::StoreU(hn::BitCast(U8(), difference ^ hn::SignBit(d)), U8(), out + i);
  }
  for (; i < count; ++i) out[i] = std::clamp(128 + plus[i] - minus[i], 0, 255);
}

void SignBytes(int8_t* row, int count) {
  for (int i = 0; i < count; ++i) row[i] = static_cast<int8_t>(row[i] ^ 0x80);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(ComputeChannels);
HWY_EXPORT(SignBytes);
HWY_EXPORT(Subtract);

void SaturatedDifferences(const uint8_t* plus, const uint8_t* minus, size_t count, uint8_t* out) {
  HWY_DYNAMIC_DISPATCH(Subtract)(plus, minus, count, out);
}

ChannelPlanes::ChannelPlanes(Size most_cells)
    : columns_(most_cells.width),
      planes_(static_cast<size_t>(most_cells.height) * row_stride()),
      scratch_(HWY_NAMESPACE::Rings::kRows * HWY_NAMESPACE::Rings::kParts *
               (Pitch(columns_) + 64)) {
  for (int y = 0; y < most_cells.height; ++y) {
    std::fill_n(planes_.data() + Offset(columns_, kZeros, {0, y}), 64 + Pitch(columns_), 0);
  }
}

void ChannelPlanes::Compute(const uint8_t* luma, ptrdiff_t stride, Size cells) {
  HWY_DYNAMIC_DISPATCH(ComputeChannels)
  (luma, stride, cells, scratch_.data(), planes_.data(), Pitch(columns_), row_stride());
}

uint8_t* ChannelPlanes::chroma(int which) {
  return reinterpret_cast<uint8_t*>(planes_.data() + Offset(columns_, kChromaChannel + which, {}));
}

void ChannelPlanes::FinishChroma(Size cells) {
  for (int y = 0; y < cells.height; ++y) {
    HWY_DYNAMIC_DISPATCH(SignBytes)
    (planes_.data() + Offset(columns_, kChromaChannel, {0, y}), 2 * Pitch(columns_));
  }
}

}  // namespace cascade
#endif
