// Vector steps that the kernels share. Lanes are neighbouring windows.
// Highway includes this once for each instruction set.

#if defined(CASCADE_DETECT_LANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_DETECT_LANES_INL_H_
#undef CASCADE_DETECT_LANES_INL_H_
#else
#define CASCADE_DETECT_LANES_INL_H_
#endif

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include <hwy/highway.h>

#include "cascade/detect/lbp_split.h"
#include "cascade/detect/tile.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using U16 = hn::CappedTag<uint16_t, kWord>;
using I16 = hn::RebindToSigned<U16>;
using U32 = hn::Repartition<uint32_t, U16>;
using I32 = hn::RebindToSigned<U32>;
using F32 = hn::Repartition<float, U16>;
using U8 = hn::Repartition<uint8_t, U16>;

template <class D>
inline constexpr int kLanesOf = hn::MaxLanes(D());

template <class D>
HWY_INLINE uint32_t BitsOf(D d, hn::Mask<D> mask) {
  uint8_t bytes[8] = {};
  hn::StoreMaskBits(d, mask, bytes);
  uint32_t bits = 0;
  std::memcpy(&bits, bytes, sizeof(bits));
  return bits;
}

template <class D>
HWY_INLINE hn::Mask<D> MaskOf(D d, uint64_t bits) {
  uint8_t bytes[8];
  std::memcpy(bytes, &bits, sizeof(bits));
  return hn::LoadMaskBits(d, bytes);
}

// Hides where a value came from, so that it stays in its register. GCC would otherwise load an
// unaligned vector again for each use, and loads are what these kernels wait for.
template <class V>
HWY_INLINE V Held(V value) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_EMU128
  if constexpr (std::is_pointer_v<V>) {
    asm("" : "+r"(value));
  } else {
    asm("" : "+v"(value.raw));
  }
#endif
  return value;
}

template <class D>
HWY_INLINE hn::Vec<D> BoxSum(D d, const hn::TFromD<D>* origin, const std::array<int32_t, 4>& at) {
  return (hn::LoadU(d, origin + at[0]) - hn::LoadU(d, origin + at[1])) -
         (hn::LoadU(d, origin + at[2]) - hn::LoadU(d, origin + at[3]));
}

// pixels[0], pixels[kStep], pixels[2 * kStep] and so on, one to a lane.
template <int kStep, class D>
HWY_INLINE hn::Vec<D> LoadPixels(D d, const uint8_t* pixels) {
  if constexpr (kStep == 1) {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<uint8_t, D>(), pixels));
  } else {
    const hn::Rebind<uint16_t, D> d16;
    const auto pairs =
        hn::BitCast(d16, hn::LoadU(hn::Repartition<uint8_t, decltype(d16)>(), pixels));
    if constexpr (sizeof(hn::TFromD<D>) == 2) {
      return pairs & hn::Set(d, 0xFF);
    } else {
      return hn::PromoteTo(d, pairs) & hn::Set(d, 0xFF);
    }
  }
}

// Given a row vector by vector, returns for each lane the sum of all lanes before it.
template <class D>
class RunningSum {
 public:
  using V = hn::Vec<D>;

  HWY_INLINE V Before(V values) {
    V sums = values + hn::ShiftLeftLanes<1>(D(), values);
    sums = sums + hn::ShiftLeftLanes<2>(D(), sums);
    if constexpr (kBlockLanes == 8) sums = sums + hn::ShiftLeftLanes<4>(D(), sums);
    // So far within blocks of 16 bytes; now the same again over the blocks' totals.
    const V own_block = hn::Broadcast<kBlockLanes - 1>(sums);
    V blocks = own_block;
    if constexpr (kWords > 4) blocks = blocks + MoveUp(blocks, 4);
    if constexpr (kWords > 8) blocks = blocks + MoveUp(blocks, 8);
    const V before = (sums - values) + (blocks - own_block) + carry_;
    carry_ = carry_ + Pick(blocks, hn::Set(I32(), kWords - 1));
    return before;
  }

  HWY_INLINE RunningSum() : carry_(hn::Zero(D())) {}

 private:
  static constexpr int kBlockLanes = 16 / sizeof(hn::TFromD<D>);
  static constexpr int kWords = kLanesOf<I32>;

  static HWY_INLINE V Pick(V v, hn::Vec<I32> words) {
    return hn::BitCast(
        D(), hn::TableLookupLanes(hn::BitCast(I32(), v), hn::IndicesFromVec(I32(), words)));
  }

  static HWY_INLINE V MoveUp(V v, int words) {
    const V moved = Pick(v, hn::Iota(I32(), -words) & hn::Set(I32(), kWords - 1));
    return hn::BitCast(D(),
                       hn::IfThenZeroElse(hn::FirstN(I32(), words), hn::BitCast(I32(), moved)));
  }

  V carry_;
};

// Sums a row from the left. value(i, phase) gives the columns (i + lane) * kStep + phase, and
// store(at, sums) takes the sums up to those columns, with their place in a row of `layout`.
template <int kStep, class D, class Value, class Store>
HWY_INLINE void SumRow(D /*d*/, int width, const PlaneLayout& layout, Value value, Store store) {
  RunningSum<D> running;
  const int odd = layout.phase_stride;
  for (int i = 0; i * kStep <= width; i += kLanesOf<D>) {
    const auto first = value(i, 0);
    if constexpr (kStep == 1) {
      store(i, running.Before(first));
    } else {
      const auto before = running.Before(first + value(i, 1));
      store(i, before);
      store(i + odd, before + first);
    }
  }
}

// Makes the row `out` of an integral image from the row above it.
template <int kStep, class D, class Value>
HWY_INLINE void IntegrateRow(D d, int width, const PlaneLayout& layout, hn::TFromD<D>* out,
                             Value value) {
  const auto* above = out - layout.row_stride;
  SumRow<kStep>(d, width, layout, value, [=](int at, hn::Vec<D> sums) HWY_ATTR {
    hn::Store(hn::Load(d, above + at) + sums, d, out + at);
  });
}

// Makes row `y` of the plain integral image (plane 0) and, if asked, of the tilted one (plane 1).
template <int kStep, class D>
HWY_INLINE void IntegratePixels(D d, const Tile& tile, int y, const PlaneLayout& layout,
                                bool tilted, hn::TFromD<D>* planes) {
  const uint8_t* pixels = tile.row(y - 1);
  const int width = tile.size.width;
  IntegrateRow<kStep>(d, width, layout, planes + layout.Offset(0, 0, y),
                      [=](int i, int phase)
                          HWY_ATTR { return LoadPixels<kStep>(d, pixels + i * kStep + phase); });
  if (!tilted || y < 2) return;

  // Each entry closes a diamond of two pixels. A tilted box is a sum of such diamonds, so the first
  // two rows and the outer columns may hold anything.
  for (int phase = 0; phase < kStep; ++phase) {
    const auto* left = planes + layout.Offset(1, phase + kStep - 1, y - 1) - 1;
    const auto* right = planes + layout.Offset(1, phase + 1, y - 1);
    const auto* top = planes + layout.Offset(1, phase, y - 2);
    auto* out = planes + layout.Offset(1, phase, y);
    const uint8_t* lower = pixels + phase - 1;
    const uint8_t* upper = lower - tile.stride;
    for (int i = 0; i * kStep <= width; i += kLanesOf<D>) {
      hn::Store(hn::LoadU(d, left + i) + hn::LoadU(d, right + i) - hn::Load(d, top + i) +
                    LoadPixels<kStep>(d, lower + i * kStep) +
                    LoadPixels<kStep>(d, upper + i * kStep),
                d, out + i);
    }
  }
}

// The windows whose LBP code is in the split's subset. The lanes must be wide enough for a cell's
// sum.
template <class D>
HWY_INLINE hn::Mask<D> InSubset(D d, const hn::TFromD<D>* origin, const LbpSplit& split) {
  using V = hn::Vec<D>;
  V strips[4][3];
  for (int y = 0; y < 4; ++y) {
    const auto* row = Held(origin + y * ptrdiff_t{split.row_pitch});
    V corners[4];
    for (int x = 0; x < 4; ++x) corners[x] = Held(hn::LoadU(d, row + split.columns[x]));
    for (int x = 0; x < 3; ++x) strips[y][x] = Held(corners[x + 1] - corners[x]);
  }
  const auto cell = [&](int x, int y) HWY_ATTR { return strips[y + 1][x] - strips[y][x]; };
  const V centre = cell(1, 1);
  const auto bit = [&](int x, int y, int value) HWY_ATTR {
    return hn::IfThenElseZero(centre > cell(x, y), hn::Set(d, value));
  };
  // The subset is a table of 32 bytes. Only a lane's lowest byte takes part in the look-ups.
  const auto look_up = [&](const uint8_t* table, V index) HWY_ATTR {
    return hn::BitCast(d,
                       hn::TableLookupBytes(hn::LoadDup128(U8(), table), hn::BitCast(U8(), index)));
  };
  alignas(16) static constexpr uint8_t kBits[16] = {0, 0, 0, 0, 0,  0,  0,  0,
                                                    1, 2, 4, 8, 16, 32, 64, 128};
  const V byte = hn::Or3(bit(1, 0, 8), bit(2, 0, 4), bit(2, 1, 2)) | bit(2, 2, 1);
  const V place = hn::Or3(bit(1, 2, 4), bit(0, 2, 2), bit(0, 1, 1)) | hn::Set(d, 8);
  const V bits = hn::IfThenElse(centre > cell(0, 0), look_up(&split.subset[16], byte),
                                look_up(&split.subset[0], byte));
  return hn::TestBit(bits, look_up(kBits, place));
}

}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
