// The divisor of a normalised correlation. Highway includes this once for each instruction set.

#if defined(CASCADE_FEATURES_PATCH_NORM_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_FEATURES_PATCH_NORM_INL_H_
#undef CASCADE_FEATURES_PATCH_NORM_INL_H_
#else
#define CASCADE_FEATURES_PATCH_NORM_INL_H_
#endif

#include "cascade/detect/lanes-inl.h"
#include "cascade/features/patches.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {

// To five parts in a million, by halving the exponent and two steps of Newton's method. A root and
// a division take five times as long, and each CPU's own estimate gives other digits.
HWY_INLINE hn::Vec<F32> InverseRoot(hn::Vec<F32> value) {
  const F32 d;
  const auto half = value * hn::Set(d, 0.5F);
  auto root =
      hn::BitCast(d, hn::Set(U32(), 0x5F375A86) - hn::ShiftRight<1>(hn::BitCast(U32(), value)));
  for (int step = 0; step < 2; ++step) {
    root = root * hn::NegMulAdd(half * root, root, hn::Set(d, 1.5F));
  }
  return root;
}

// For the squares of one side in one filtered image: the squared norm, once their mean is taken
// off.
class Energies {
 public:
  HWY_INLINE Energies(const PatchPlanes& planes, PatchFilter filter, int side)
      : sums_(planes.at(filter, PatchPlanes::kSums, 0, 0)),
        squares_(planes.at(filter, PatchPlanes::kSquares, 0, 0)),
        stride_(planes.stride()),
        corners_{0, side, side * stride_, side * stride_ + side},
        area_(side * side) {}

  // The first lane's square has its top left at (x, y).
  HWY_INLINE hn::Vec<F32> At(int x, int y) const {
    const F32 d;
    const ptrdiff_t at = y * ptrdiff_t{stride_} + x;
    const auto sum = Real(BoxSum(U32(), sums_ + at, corners_));
    const auto half_squares = Real(hn::ShiftRight<1>(BoxSum(U32(), squares_ + at, corners_)));
    // A variance of 1 is added, so that a flat square correlates with nothing.
    return hn::Abs(hn::NegMulAdd(sum * hn::Set(d, 1 / area_), sum, half_squares + half_squares)) +
           hn::Set(d, area_);
  }

 private:
  static HWY_INLINE hn::Vec<F32> Real(hn::Vec<U32> value) {
    return hn::ConvertTo(F32(), hn::BitCast(I32(), value));
  }

  const uint32_t* sums_;
  const uint32_t* squares_;
  int stride_;
  std::array<int32_t, 4> corners_;
  float area_;
};

}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
