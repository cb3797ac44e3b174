#include "cascade/features/patch_tiles.h"

#include <hwy/cache_control.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/features/patch_tiles.cc"
#include <hwy/foreach_target.h>

#include "cascade/features/patch_fourier-inl.h"
#include "cascade/features/patch_norm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

using fourier::Complex;
using fourier::Floats;
using fourier::kLanes;
using fourier::kRadix;
using fourier::kSide;
using fourier::Place;

static_assert(kSide == kSpectrumSide);
constexpr F32 kF32;

HWY_NOINLINE HWY_FLATTEN void TransformInPlace(float* tile) {
  fourier::Transform([=](int column, int low, int high)
                         HWY_ATTR { return fourier::Load(tile + Place(column, low, high)); },
                     kSide,
                     [=](int column, int low, int high, Complex value)
                         HWY_ATTR { fourier::Store(value, tile + Place(column, low, high)); },
                     [](int) {});
}

void PatchSpectrum(const PatchTemplate& patch, float* spectrum) {
  std::fill_n(spectrum, kSpectrumFloats, 0);
  // Transforming there and back multiplies by the tile's area.
  const float scale = patch.inverse_norm / (kSide * kSide);
  for (int x = 0; x < patch.box.width; ++x) {
    float* column = spectrum + Place(x - x % kLanes, 0, 0) + x % kLanes;
    for (int y = 0; y < patch.box.height; ++y) {
      column[Place(0, y % kRadix, y / kRadix)] = patch.pixel(x, y) * scale;
    }
  }
  TransformInPlace(spectrum);
}

// The second tile is negated, as the way back is a forward transform of the conjugate.
void TileSpectrum(const PatchPlanes& planes, PatchFilter filter, int x, int y, int step,
                  float* spectrum) {
  const Size size = planes.size();
  // Whatever lies beyond the planes would reach every result through the rounding.
  const auto pixels = [&](int column, int row) HWY_ATTR {
    if (row >= size.height || column >= size.width) return hn::Zero(kF32);
    const auto pairs = hn::LoadU(U32(), planes.at(filter, PatchPlanes::kPairs, column, row));
    return hn::IfThenElseZero(
        hn::FirstN(kF32, std::min(size.width - column, kLanes)),
        hn::ConvertTo(kF32, hn::BitCast(I32(), pairs & hn::Set(U32(), 0xFFFF))));
  };
  for (int row = 0; row < kSide; ++row) {
    for (int column = 0; column < kSide; column += kLanes) {
      fourier::Store({pixels(x + column, y + row), hn::Neg(pixels(x + step + column, y + row))},
                     spectrum + Place(column, row % kRadix, row / kRadix));
    }
  }
  TransformInPlace(spectrum);
}

void Clear(float* first, int rows, int stride) {
  for (int row = 0; row < rows; ++row, first += stride) {
    for (int x = 0; x < kClearedWidth; x += kLanes) hn::StoreU(hn::Zero(kF32), kF32, first + x);
  }
}

void Norms(const PatchPlanes& planes, PatchFilter filter, int side, const Box& places, float* out,
           int stride) {
  const Energies energies(planes, filter, side);
  const auto [left, top, width, height] = places;
  for (int y = 0; y < height; ++y, out += stride) {
    // Two loops, as one would be too long a chain for its rounds to overlap.
    for (int x = 0; x < width; x += kLanes)
      hn::Store(energies.At(left + x, top + y), kF32, out + x);
    for (int x = 0; x < width; x += kLanes)
      hn::Store(InverseRoot(hn::Load(kF32, out + x)), kF32, out + x);
  }
}

// Columns come from the right, so the second tile overwrites what the first spills into it.
template <int kStep>
HWY_FLATTEN void CorrelateWith(const float* tiles, const float* patch, int columns,
                               const float* norms, float* cubes, int stride) {
  const auto cube = [=](Floats products, ptrdiff_t at) HWY_ATTR {
    const Floats correlation = products * hn::LoadU(kF32, norms + at);
    hn::StoreU(correlation * correlation * correlation, kF32, cubes + at);
  };
  fourier::Transform(
      [=](int column, int low, int high) HWY_ATTR {
        const int at = Place(column, low, high);
        return fourier::ConjugateTimes(fourier::Load(tiles + at), fourier::Load(patch + at));
      },
      columns,
      [=](int column, int low, int high, Complex value) HWY_ATTR {
        if (high * kRadix >= kStep) return;
        const ptrdiff_t at = (low + high * kRadix) * ptrdiff_t{stride} + column;
        cube(value.re, at);
        cube(value.im, at + kStep);
      },
      [=](int at) HWY_ATTR {
        hwy::Prefetch(tiles + at);
        hwy::Prefetch(patch + at);
      });
}

void Correlate(const float* tiles, const float* patch, int step, int columns, const float* norms,
               float* cubes, int stride) {
  static_assert(TileStep(3) == 48 && TileStep(kMaxPatchSide) == 32);
  const auto correlate = step == 48   ? CorrelateWith<48>
                         : step == 40 ? CorrelateWith<40>
                                      : CorrelateWith<32>;
  correlate(tiles, patch, std::min(columns, step), norms, cubes, stride);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(PatchSpectrum);
HWY_EXPORT(TileSpectrum);
HWY_EXPORT(Clear);
HWY_EXPORT(Norms);
HWY_EXPORT(Correlate);

void TransformPatch(const PatchTemplate& patch, float* spectrum) {
  HWY_DYNAMIC_DISPATCH(PatchSpectrum)(patch, spectrum);
}

void TransformTiles(const PatchPlanes& planes, PatchFilter filter, int x, int y, int step,
                    float* spectrum) {
  HWY_DYNAMIC_DISPATCH(TileSpectrum)(planes, filter, x, y, step, spectrum);
}

void ClearColumns(float* first, int rows, int stride) {
  HWY_DYNAMIC_DISPATCH(Clear)(first, rows, stride);
}

void ComputeInverseNorms(const PatchPlanes& planes, PatchFilter filter, int side, const Box& places,
                         float* norms, int stride) {
  HWY_DYNAMIC_DISPATCH(Norms)(planes, filter, side, places, norms, stride);
}

void CorrelateTiles(const float* tiles, const float* patch, int step, int columns,
                    const float* norms, float* cubes, int stride) {
  HWY_DYNAMIC_DISPATCH(Correlate)(tiles, patch, step, columns, norms, cubes, stride);
}

}  // namespace cascade
#endif
