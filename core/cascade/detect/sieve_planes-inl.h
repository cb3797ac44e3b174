// What the sieve reads: 16-bit integral images, each window's deviation, and blocks of scattered
// windows packed side by side. Highway includes this once for each instruction set.

#if defined(CASCADE_DETECT_SIEVE_PLANES_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_DETECT_SIEVE_PLANES_INL_H_
#undef CASCADE_DETECT_SIEVE_PLANES_INL_H_
#else
#define CASCADE_DETECT_SIEVE_PLANES_INL_H_
#endif

#include <algorithm>

#include "cascade/detect/lanes-inl.h"
#include "cascade/detect/sieve.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {

// Moves the columns' sums of pixels and of squares down a row: `entering` in, `leaving` out.
template <int kStep, bool kLeaving>
HWY_INLINE void SlideColumns(const uint8_t* entering, const uint8_t* leaving, int width, int odd,
                             uint32_t* sums, uint32_t* squares) {
  const U32 d;
  for (int i = 0; i * kStep <= width; i += kLanesOf<U32>) {
    for (int phase = 0; phase < kStep; ++phase) {
      const auto in = LoadPixels<kStep>(d, entering + i * kStep + phase);
      const auto out = kLeaving ? LoadPixels<kStep>(d, leaving + i * kStep + phase) : hn::Zero(d);
      const int at = phase * odd + i;
      hn::Store(hn::Load(d, sums + at) + (in - out), d, sums + at);
      hn::Store(hn::Load(d, squares + at) + (in - out) * (in + out), d, squares + at);
    }
  }
}

// Fills scratch.deviations, from sums over columns that slide down the tile.
template <int kStep>
void MeasureDeviations(const Tile& tile, Size window, const PlaneLayout& layout,
                       SieveScratch& scratch) {
  const U32 d;
  const F32 real;
  const Box box = NormBox(window);
  const int width = tile.size.width;
  const int odd = layout.phase_stride;
  const int plane = kStep * odd;
  uint32_t* columns = scratch.column_sums.data();  // Pixels, then squares.
  uint32_t* totals = columns + 2 * plane;          // The same, summed from the left.
  std::fill_n(columns, 2 * plane, 0);
  const int left = layout.Offset(0, box.x, 0);
  const int right = layout.Offset(0, box.right(), 0);
  const auto area = hn::Set(real, box.area());
  const auto scale = hn::Set(real, static_cast<float>(kDeviationScale) / box.area());
  const auto too_flat = hn::Set(real, kDeviationScale / kMaxFlatness - 2);

  int y = box.y;
  for (; y < box.bottom(); ++y) {
    SlideColumns<kStep, false>(tile.row(y), nullptr, width, odd, columns, columns + plane);
  }
  for (int row = 0; row < tile.windows.height; ++row) {
    for (; y < row * kStep + box.bottom(); ++y) {
      SlideColumns<kStep, true>(tile.row(y), tile.row(y - box.height), width, odd, columns,
                                columns + plane);
    }
    for (const int start : {0, plane}) {
      SumRow<kStep>(
          d, width, layout,
          [=](int i, int phase) HWY_ATTR { return hn::Load(d, columns + start + phase * odd + i); },
          [=](int at, hn::Vec<U32> sums) HWY_ATTR { hn::Store(sums, d, totals + start + at); });
    }
    const auto over_box = [=](const uint32_t* at) HWY_ATTR {
      return hn::ConvertTo(real,
                           hn::BitCast(I32(), hn::LoadU(d, at + right) - hn::LoadU(d, at + left)));
    };
    int16_t* out = scratch.deviations.data() + row * TileCapacity(window, kStep).width;
    for (int i = 0; i < tile.windows.width; i += kLanesOf<U32>) {
      const auto sum = over_box(totals + i);
      const auto variance = area * over_box(totals + plane + i) - sum * sum;
      const auto deviation = hn::Sqrt(hn::Abs(variance)) * scale;
      const hn::Rebind<int16_t, I32> narrow;
      hn::StoreU(
          hn::DemoteTo(narrow, hn::NearestInt(hn::IfThenElseZero(deviation > too_flat, deviation))),
          narrow, out + i);
    }
  }
}

template <int kStep>
void PrepareSieve(const SieveProgram& program, const Tile& tile, SieveScratch& scratch) {
  const PlaneLayout& layout = program.tiles[kStep - 1].layout;
  for (int y = 1; y <= tile.size.height; ++y) {
    IntegratePixels<kStep>(U16(), tile, y, layout, program.tilted, scratch.planes.data());
  }
  if (program.haar) MeasureDeviations<kStep>(tile, program.window, layout, scratch);
}

// Eight entries each of origins[0], origins[8] and so on, one origin to a block of 16 bytes.
template <class D>
HWY_INLINE hn::Vec<D> LoadEights(D d, const uint16_t* planes, const int32_t* origins) {
  if constexpr (kLanesOf<D> == 8) {
    return hn::LoadU(d, planes + origins[0]);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, LoadEights(half, planes, origins + kLanesOf<D> / 2),
                       LoadEights(half, planes, origins));
  }
}

// One of the three rounds that transpose 8x8 entries within each block of 16 bytes.
template <class Wide>
HWY_INLINE void Interleave(hn::Vec<U16> (&rows)[8]) {
  const hn::Repartition<Wide, U16> d;
  constexpr int kApart = sizeof(Wide) / 2;
  hn::Vec<U16> mixed[8];
  for (int pair = 0; pair < 4; ++pair) {
    const int first = pair / kApart * 2 * kApart + pair % kApart;
    const auto a = hn::BitCast(d, rows[first]);
    const auto b = hn::BitCast(d, rows[first + kApart]);
    mixed[2 * pair] = hn::BitCast(U16(), hn::InterleaveLower(d, a, b));
    mixed[2 * pair + 1] = hn::BitCast(U16(), hn::InterleaveUpper(d, a, b));
  }
  for (int i = 0; i < 8; ++i) rows[i] = mixed[i];
}

// Copies every corner of one vector of windows, which lie anywhere in the tile, into the block.
HWY_NOINLINE inline void PackWindows(const SieveProgram& program, const PlaneLayout& from,
                                     const uint16_t* planes, const int32_t* origins,
                                     uint16_t* block) {
  const PlaneLayout to = program.block.layout;
  const int step = from.step;
  const Size window = program.window;
  for (int plane = 0; plane <= (program.tilted ? 1 : 0); ++plane) {
    for (int phase = 0; phase < step; ++phase) {
      for (int x = phase; x <= window.width; x += 8 * step) {
        const int count = (window.width - x) / step + 1;
        const uint16_t* in = planes + from.Offset(plane, x, 0);
        uint16_t* out = block + to.Offset(plane, x, 0);
        const int in_stride = from.row_stride;
        for (int y = 0; y <= window.height; ++y, in += in_stride, out += to.row_stride) {
          hn::Vec<U16> rows[8];
          for (int i = 0; i < 8; ++i) rows[i] = LoadEights(U16(), in, origins + i);
          Interleave<uint16_t>(rows);
          Interleave<uint32_t>(rows);
          Interleave<uint64_t>(rows);
          for (int i = 0; i < 8; ++i) {
            if (i < count) hn::Store(rows[i], U16(), out + i * step * kWord);
          }
        }
      }
    }
  }
}

}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
