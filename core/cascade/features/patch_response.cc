#include <algorithm>
#include <cmath>

#include "cascade/features/patch_blur.h"
#include "cascade/features/patches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/features/patch_response.cc"
#include <hwy/foreach_target.h>

#include "cascade/features/patch_norm-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr I32 kI32;
constexpr F32 kF32;
constexpr int kLanes = kLanesOf<F32>;
constexpr int kRows = kPatchBlock.height;
using Ints = hn::Vec<I32>;
using Floats = hn::Vec<F32>;

// Adds kCount rows of one column of the patch's pairs to the sums of all rows of a block. Each row
// of the image is loaded once and meets up to kCount of the patch.
template <int kCount>
HWY_INLINE void AddProducts(const uint32_t* image, ptrdiff_t stride, const uint32_t* pairs,
                            Ints (&sums)[kRows]) {
  hn::Vec<I16> weights[kCount];
  for (int i = 0; i < kCount; ++i) weights[i] = hn::BitCast(I16(), hn::Set(U32(), pairs[i]));
#pragma GCC unroll 16
  for (int y = 0; y < kRows + kCount - 1; ++y, image = Held(image + stride)) {
    const auto pixels = hn::BitCast(I16(), Held(hn::LoadU(U32(), image)));
#pragma GCC unroll 8
    for (int i = 0; i < kCount; ++i) {
      if (y - i < 0 || y - i >= kRows) continue;
      Ints odd = hn::Zero(kI32);
      const Ints even =
          hn::ReorderWidenMulAccumulate(kI32, pixels, weights[i], hn::Zero(kI32), odd);
      sums[y - i] = Held(sums[y - i] + hn::RearrangeToOddPlusEven(even, odd));
    }
  }
}

// The cubed correlation at kLanes by kRows places. (x, y) is the patch's top left at the first.
HWY_INLINE void CorrelateBlock(const PatchTemplate& patch, const PatchPlanes& planes,
                               const Energies& energies, int x, int y, float* out, int out_stride) {
  const int side = patch.box.width;
  const int stride = planes.stride();
  for (int row = 0; row < kRows; ++row)
    hn::Store(energies.At(x, y + row), kF32, out + row * out_stride);
  Ints sums[kRows];
  for (Ints& sum : sums) sum = hn::Zero(kI32);
  const uint32_t* pairs = patch.pairs.data();
  for (int column = 0; column < side; column += 2, pairs += side) {
    const uint32_t* image = planes.at(patch.filter, PatchPlanes::kPairs, x + column, y);
    int row = 0;
    for (; side - row > 5; row += 4)
      AddProducts<4>(image + row * stride, stride, pairs + row, sums);
    if (side - row == 5) {
      AddProducts<5>(image + row * stride, stride, pairs + row, sums);
    } else {
      AddProducts<3>(image + row * stride, stride, pairs + row, sums);
    }
  }

  const Floats scale = hn::Set(kF32, patch.inverse_norm);
#pragma GCC unroll 8
  for (int row = 0; row < kRows; ++row) {
    const Floats correlation = hn::ConvertTo(kF32, sums[row]) * scale *
                               InverseRoot(hn::Load(kF32, out + row * out_stride));
    hn::Store(correlation * correlation * correlation, kF32, out + row * out_stride);
  }
}

// The same for kRows rows of at least `width` places.
void Correlate(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y, int width,
               float* out, int stride) {
  const Energies energies(planes, patch.filter, patch.box.width);
  for (int i = 0; i < width; i += kLanes)
    CorrelateBlock(patch, planes, energies, x + i, y, out + i, stride);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {
namespace {

// With room for the blocks that the widest blur reads.
size_t RowsFor(Size windows) { return (BlocksOver(windows).height + 2) * kPatchBlock.height; }

}  // namespace

HWY_EXPORT(Correlate);

PatchTemplate::PatchTemplate(const PatchFeature& feature)
    : filter(feature.filter), box(feature.box), blur(feature.blur) {
  const int side = box.width;
  double squares = 0;
  for (const int pixel : feature.pixels) squares += pixel * pixel;
  inverse_norm = static_cast<float>(1 / std::sqrt(squares));
  const auto bits = [&](int x, int y) -> uint32_t {
    return x < side ? static_cast<uint16_t>(feature.pixels[y * side + x]) : 0;
  };
  for (int x = 0; x < side; x += 2) {
    for (int y = 0; y < side; ++y) pairs.push_back(bits(x, y) | bits(x + 1, y) << 16);
  }
  const auto weight = [&](int k) { return k == 0 ? 1 : std::exp(-1.0 * k * k / (blur * blur)); };
  double total = 0;
  for (int k = -blur; k <= blur; ++k) total += weight(k);
  for (int k = 0; k <= blur; ++k) taps[k] = static_cast<float>(weight(k) / total);
}

float PatchValue(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y) {
  constexpr int kStride = 2 * kPatchBlock.width;
  static_assert(2 * kMaxPatchBlur < 3 * kPatchBlock.height && 2 * kMaxPatchBlur < kStride);
  alignas(64) float cubes[3 * kPatchBlock.height * kStride];
  const int side = 2 * patch.blur + 1;
  for (int row = 0; row < side; row += kPatchBlock.height) {
    HWY_DYNAMIC_DISPATCH(Correlate)
    (patch, planes, x + patch.box.x - patch.blur, y + patch.box.y - patch.blur + row, side,
     cubes + row * kStride, kStride);
  }
  const auto tap = [&](int i) { return patch.taps[std::abs(i - patch.blur)]; };
  float columns[kStride] = {};
  for (int row = 0; row < side; ++row) {
    for (int i = 0; i < side; i += 4) {
      for (int lane = i; lane < i + 4; ++lane)
        columns[lane] += tap(row) * cubes[row * kStride + lane];
    }
  }
  float value = 0;
  for (int i = 0; i < side; ++i) value += tap(i) * columns[i];
  return value;
}

PatchResponse::PatchResponse(Size most_windows)
    : stride_(((BlocksOver(most_windows).width + 1) | 1) * kPatchBlock.width),
      values_(RowsFor(most_windows) * stride_),
      blurred_across_(RowsFor(most_windows) * stride_) {
  // Lanes beyond the windows read what was there before, and denormals would be slow.
  std::fill_n(values_.data(), RowsFor(most_windows) * stride_, 0);
  std::fill_n(blurred_across_.data(), RowsFor(most_windows) * stride_, 0);
}

void PatchResponse::Compute(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y,
                            Size windows, std::span<const Cell> wanted) {
  const int span = 2 * patch.blur;
  const Size grid = BlocksOver({windows.width + span, windows.height + span});
  needs_.assign(grid.area(), 0);
  row_needs_.assign(grid.height, 0);
  for (const auto [column, row] : wanted) {
    const int end = std::min(row + 1 + CeilDiv(span, kPatchBlock.height), grid.height);
    uint8_t* need = &needs_[row * grid.width + column];
    *need |= kBlurDown;
    row_needs_[row] |= kBlurDown;
    for (int below = row; below < end; ++below, need += grid.width) {
      need[0] |= kCorrelation | kBlurAcross;
      if (span > 0 && column + 1 < grid.width) need[1] |= kCorrelation;
      row_needs_[below] |= kCorrelation | kBlurAcross;
    }
  }
  // Calls work(column, width, offset) for each run of a row's blocks that has the need.
  const auto for_runs = [&](int row, Need need, auto work) {
    if ((row_needs_[row] & need) == 0) return;
    const uint8_t* needs = &needs_[row * grid.width];
    for (int begin = 0, end = 0; begin < grid.width; begin = ++end) {
      while (end < grid.width && (needs[end] & need) != 0) ++end;
      if (end == begin) continue;
      const int column = begin * kPatchBlock.width;
      work(column, (end - begin) * kPatchBlock.width, row * kPatchBlock.height * stride_ + column);
    }
  };
  // The grid starts `blur` places before the first window, so a block needs only later ones.
  const int left = x + patch.box.x - patch.blur;
  const int top = y + patch.box.y - patch.blur;
  float* values = values_.data();
  float* across = blurred_across_.data();
  for (int row = 0; row < grid.height; ++row) {
    for_runs(row, kCorrelation, [&](int column, int width, int at) {
      HWY_DYNAMIC_DISPATCH(Correlate)
      (patch, planes, left + column, top + row * kPatchBlock.height,
       std::min(width, windows.width + span - column), values + at, stride_);
    });
    for_runs(row, kBlurAcross, [&](int, int width, int at) {
      BlurAcross(patch, values + at, stride_, {width, kPatchBlock.height}, across + at, stride_);
    });
  }
  for (int row = 0; row < grid.height; ++row) {
    for_runs(row, kBlurDown, [&](int, int width, int at) {
      BlurDown(patch, across + at, width, values + at, stride_);
    });
  }
}

}  // namespace cascade
#endif
