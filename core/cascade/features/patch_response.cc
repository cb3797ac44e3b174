#include <algorithm>
#include <cmath>

#include "cascade/features/patches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/features/patch_response.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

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
HWY_INLINE void Correlate(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y,
                          float* out, int out_stride) {
  const int side = patch.box.width;
  const int stride = planes.stride();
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

  const std::array<int32_t, 4> corners{0, side, side * stride, side * stride + side};
  const auto over_patch = [&](PatchPlanes::Plane plane, int row) HWY_ATTR {
    return BoxSum(U32(), planes.at(patch.filter, plane, x, y + row), corners);
  };
  const auto real = [](hn::Vec<U32> value)
                        HWY_ATTR { return hn::ConvertTo(kF32, hn::BitCast(kI32, value)); };
  const float area = side * side;
  for (int row = 0; row < kRows; ++row) {
    const Floats sum = real(over_patch(PatchPlanes::kSums, row));
    const Floats half_squares = real(hn::ShiftRight<1>(over_patch(PatchPlanes::kSquares, row)));
    // A variance of 1 is added, so that a flat window correlates with nothing.
    const Floats energy =
        hn::Abs(half_squares + half_squares - sum * sum * hn::Set(kF32, 1 / area)) +
        hn::Set(kF32, area);
    const Floats correlation =
        hn::ConvertTo(kF32, sums[row]) * hn::Set(kF32, patch.inverse_norm) / hn::Sqrt(energy);
    hn::Store(correlation * correlation * correlation, kF32, out + row * out_stride);
  }
}

// The blur along one axis, on which neighbours lie `apart`. It reads from `in` onwards.
HWY_INLINE void Blur(const PatchTemplate& patch, const float* in, int apart, float* out,
                     int stride) {
  Floats sums[kRows];
  const float* middle = in + patch.blur * apart;
  for (int row = 0; row < kRows; ++row) {
    sums[row] = hn::LoadU(kF32, middle + row * stride) * hn::Set(kF32, patch.taps[0]);
  }
  for (int k = 1; k <= patch.blur; ++k) {
    const Floats tap = hn::Set(kF32, patch.taps[k]);
    for (int row = 0; row < kRows; ++row) {
      const float* at = middle + row * stride;
      sums[row] =
          sums[row] + (hn::LoadU(kF32, at - k * apart) + hn::LoadU(kF32, at + k * apart)) * tap;
    }
  }
  for (int row = 0; row < kRows; ++row) hn::Store(sums[row], kF32, out + row * stride);
}

// The grid starts `blur` places before the first window, so a block needs only later ones.
void Respond(const PatchTemplate& patch, const PatchPlanes& planes, int x, int y, Size grid,
             const uint8_t* needs, float* values, float* across, int stride) {
  const auto for_each = [&](int block_row, PatchResponse::Need need, auto work) HWY_ATTR {
    for (int block = 0; block < grid.width; ++block) {
      if ((needs[block_row * grid.width + block] & need) == 0) continue;
      for (int lane = 0; lane < kPatchBlock.width; lane += kLanes) {
        const int column = block * kPatchBlock.width + lane;
        work(column, block_row * kRows * stride + column);
      }
    }
  };
  for (int row = 0; row < grid.height; ++row) {
    for_each(row, PatchResponse::kCorrelation, [&](int column, int at) HWY_ATTR {
      Correlate(patch, planes, x + column, y + row * kRows, values + at, stride);
    });
    for_each(row, PatchResponse::kBlurAcross,
             [&](int, int at) HWY_ATTR { Blur(patch, values + at, 1, across + at, stride); });
  }
  for (int row = 0; row < grid.height; ++row) {
    for_each(row, PatchResponse::kBlurDown,
             [&](int, int at) HWY_ATTR { Blur(patch, across + at, stride, values + at, stride); });
  }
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

HWY_EXPORT(Respond);

PatchTemplate::PatchTemplate(const PatchFeature& feature)
    : filter(feature.filter), box(feature.box), blur(feature.blur) {
  const int side = box.width;
  double squares = 0;
  for (const int pixel : feature.pixels) squares += pixel * pixel;
  inverse_norm = static_cast<float>(1 / std::sqrt(squares));
  const auto pixel = [&](int x, int y) -> uint32_t {
    return x < side ? static_cast<uint16_t>(feature.pixels[y * side + x]) : 0;
  };
  for (int x = 0; x < side; x += 2) {
    for (int y = 0; y < side; ++y) pairs.push_back(pixel(x, y) | pixel(x + 1, y) << 16);
  }
  const auto weight = [&](int k) { return k == 0 ? 1 : std::exp(-1.0 * k * k / (blur * blur)); };
  double total = 0;
  for (int k = -blur; k <= blur; ++k) total += weight(k);
  for (int k = 0; k <= blur; ++k) taps[k] = static_cast<float>(weight(k) / total);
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
                            Size windows, std::span<const uint8_t> wanted) {
  const int span = 2 * patch.blur;
  const Size blocks = BlocksOver(windows);
  const Size grid = BlocksOver({windows.width + span, windows.height + span});
  needs_.assign(grid.area(), 0);
  for (int row = 0; row < blocks.height; ++row) {
    const int end = std::min(row + 1 + CeilDiv(span, kPatchBlock.height), grid.height);
    for (int column = 0; column < blocks.width; ++column) {
      if (!wanted.empty() && wanted[row * blocks.width + column] == 0) continue;
      needs_[row * grid.width + column] |= kBlurDown;
      for (int below = row; below < end; ++below) {
        uint8_t* need = &needs_[below * grid.width + column];
        need[0] |= kCorrelation | kBlurAcross;
        if (span > 0 && column + 1 < grid.width) need[1] |= kCorrelation;
      }
    }
  }
  HWY_DYNAMIC_DISPATCH(Respond)
  (patch, planes, x + patch.box.x - patch.blur, y + patch.box.y - patch.blur, grid, needs_.data(),
   values_.data(), blurred_across_.data(), stride_);
}

}  // namespace cascade
#endif
