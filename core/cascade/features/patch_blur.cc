#include "cascade/features/patch_blur.h"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/features/patch_blur.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr F32 kF32;
using Floats = hn::Vec<F32>;

template <int kBlur>
class Taps {
 public:
  HWY_INLINE explicit Taps(const PatchTemplate& patch) {
    for (int k = 0; k <= kBlur; ++k) taps_[k] = hn::Set(kF32, patch.taps[k]);
  }

  HWY_INLINE Floats Around(const Floats* middle) const {
    Floats sum = *middle * taps_[0];
#pragma GCC unroll 8
    for (int k = 1; k <= kBlur; ++k) sum = hn::MulAdd(middle[-k] + middle[k], taps_[k], sum);
    return sum;
  }

 private:
  Floats taps_[kBlur + 1];
};

// Nearly every load would straddle two cache lines, so only each fourth neighbour is loaded, and
// those between are shifted out of them.
template <int kBlur>
void AcrossWith(const PatchTemplate& patch, const float* in, int in_stride, Size size, float* out,
                int out_stride) {
  constexpr int kLast = (2 * kBlur + 3) / 4 * 4;
  const Taps<kBlur> taps(patch);
  for (int y = 0; y < size.height; ++y, in += in_stride, out += out_stride) {
    for (int x = 0; x < size.width; x += kLanesOf<F32>) {
      Floats v[kLast + 1];
      v[0] = Held(hn::LoadU(kF32, in + x));
#pragma GCC unroll 4
      for (int i = 0; i < kLast; i += 4) {
        v[i + 4] = Held(hn::LoadU(kF32, in + x + i + 4));
        v[i + 1] = hn::CombineShiftRightLanes<1>(kF32, v[i + 4], v[i]);
        v[i + 2] = hn::CombineShiftRightLanes<2>(kF32, v[i + 4], v[i]);
        v[i + 3] = hn::CombineShiftRightLanes<3>(kF32, v[i + 4], v[i]);
      }
      hn::Store(taps.Around(v + kBlur), kF32, out + x);
    }
  }
}

template <int kBlur>
void DownWith(const PatchTemplate& patch, const float* in, int width, float* out, int stride) {
  const Taps<kBlur> taps(patch);
  for (int x = 0; x < width; x += kLanesOf<F32>) {
    Floats v[kPatchBlock.height + 2 * kBlur];
    const float* from = in + x;
    float* to = out + x;
#pragma GCC unroll 24
    for (int y = 0; y < kPatchBlock.height + 2 * kBlur; ++y, from = Held(from + stride)) {
      v[y] = hn::Load(kF32, from);
      if (y < 2 * kBlur) continue;
      hn::Store(taps.Around(v + y - kBlur), kF32, to);
      to = Held(to + stride);
    }
  }
}

template <int... kBlur>
constexpr auto ByRadius(std::integer_sequence<int, kBlur...> /*radii*/) {
  return std::array{std::pair{&AcrossWith<kBlur>, &DownWith<kBlur>}...};
}
constexpr auto kByRadius = ByRadius(std::make_integer_sequence<int, kMaxPatchBlur + 1>());

void Across(const PatchTemplate& patch, const float* in, int in_stride, Size size, float* out,
            int out_stride) {
  kByRadius[patch.blur].first(patch, in, in_stride, size, out, out_stride);
}

void Down(const PatchTemplate& patch, const float* in, int width, float* out, int stride) {
  kByRadius[patch.blur].second(patch, in, width, out, stride);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(Across);
HWY_EXPORT(Down);

void BlurAcross(const PatchTemplate& patch, const float* in, int in_stride, Size size, float* out,
                int out_stride) {
  HWY_DYNAMIC_DISPATCH(Across)(patch, in, in_stride, size, out, out_stride);
}

void BlurDown(const PatchTemplate& patch, const float* in, int width, float* out, int stride) {
  HWY_DYNAMIC_DISPATCH(Down)(patch, in, width, out, stride);
}

}  // namespace cascade
#endif
