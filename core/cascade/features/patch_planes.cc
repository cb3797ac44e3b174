#include "cascade/features/patches.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/features/patch_planes.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr U16 kU16;
constexpr U32 kU32;
using Words = hn::Vec<U16>;

// The absolute response, scaled to reach 2040.
HWY_INLINE Words Respond(PatchFilter filter, const uint8_t* pixels, ptrdiff_t stride) {
  const auto at = [&](int dx, int dy) HWY_ATTR {
    return hn::BitCast(I16(), LoadPixels<1>(kU16, pixels + dy * stride + dx));
  };
  auto response = hn::ShiftLeft<3>(at(0, 0));
  if (filter == PatchFilter::kLaplacian) {
    response = response - (at(-1, -1) + at(0, -1) + at(1, -1) + at(-1, 0)) -
               (at(1, 0) + at(-1, 1) + at(0, 1) + at(1, 1));
  } else if (filter != PatchFilter::kGrey) {
    const auto slope = [&](int along) HWY_ATTR {
      return filter == PatchFilter::kSobelX ? at(1, along) - at(-1, along)
                                            : at(along, 1) - at(along, -1);
    };
    response = hn::ShiftLeft<1>(slope(-1) + hn::ShiftLeft<1>(slope(0)) + slope(1));
  }
  return hn::BitCast(kU16, hn::Abs(response));
}

void FilterPlanes(PatchFilter filter, const uint8_t* grey, ptrdiff_t grey_stride, Size size,
                  uint16_t* scratch, int stride, uint32_t* pairs, size_t plane_size) {
  const PlaneLayout layout{.row_stride = stride};
  // Three rows of responses from column -1, their weighted sum, and the smoothed row.
  const auto responses = [&](int y) { return scratch + (y + 3) % 3 * stride; };
  uint16_t* down = scratch + 3 * stride;
  uint16_t* smooth = scratch + 4 * stride;
  const auto smoothed = [](const uint16_t* a, const uint16_t* b, const uint16_t* c) HWY_ATTR {
    return hn::LoadU(kU16, a) + hn::ShiftLeft<1>(hn::LoadU(kU16, b)) + hn::LoadU(kU16, c);
  };
  for (int y = -2; y < size.height; ++y) {
    for (int i = 0; i < size.width + 2; i += kLanesOf<U16>) {
      hn::StoreU(Respond(filter, grey + (y + 1) * grey_stride + i - 1, grey_stride), kU16,
                 responses(y + 1) + i);
      if (y < 0) continue;
      hn::StoreU(smoothed(responses(y - 1) + i, responses(y) + i, responses(y + 1) + i), kU16,
                 down + i);
    }
    if (y < 0) continue;
    for (int i = 0; i < size.width; i += kLanesOf<U16>) {
      hn::StoreU(
          hn::ShiftRight<4>(smoothed(down + i, down + i + 1, down + i + 2) + hn::Set(kU16, 8)),
          kU16, smooth + i);
    }
    const auto pixels = [smooth](int i, int /*phase*/) HWY_ATTR {
      return hn::PromoteTo(kU32, hn::LoadU(hn::Rebind<uint16_t, U32>(), smooth + i));
    };
    uint32_t* row = pairs + y * static_cast<size_t>(stride);
    for (int i = 0; i < size.width; i += kLanesOf<U32>) {
      hn::Store(pixels(i, 0) | hn::ShiftLeft<16>(pixels(i + 1, 0)), kU32, row + i);
    }
    IntegrateRow<1>(kU32, size.width, layout, row + stride + PatchPlanes::kSums * plane_size,
                    pixels);
    IntegrateRow<1>(kU32, size.width, layout, row + stride + PatchPlanes::kSquares * plane_size,
                    [&](int i, int) HWY_ATTR { return pixels(i, 0) * pixels(i, 0); });
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(FilterPlanes);

// Blocks reach beyond the places that are asked for, so there is room for one more each way.
PatchPlanes::PatchPlanes(Size most)
    : stride_((CeilDiv(most.width + 2 + kWord, kPatchBlock.width) | 1) * kPatchBlock.width),
      rows_(most.height + 2 + kPatchBlock.height),
      planes_(static_cast<size_t>(kPatchFilters * kPlanes) * rows_ * stride_),
      scratch_(5 * stride_) {}

void PatchPlanes::Compute(const uint8_t* grey, ptrdiff_t stride, Size size,
                          std::bitset<kPatchFilters> filters) {
  size_ = size;
  for (int index = 0; index < kPatchFilters; ++index) {
    if (!filters[index]) continue;
    const auto filter = static_cast<PatchFilter>(index);
    HWY_DYNAMIC_DISPATCH(FilterPlanes)
    (filter, grey, stride, size, scratch_.data(), stride_, planes_.data() + Start(filter, kPairs),
     Start(PatchFilter::kGrey, kSums));
  }
}

}  // namespace cascade
#endif
