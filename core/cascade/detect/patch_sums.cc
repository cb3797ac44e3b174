#include "cascade/detect/patch_sums.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/detect/patch_sums.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

// Returns whether any window of the block is left. `rejected` may be null.
bool AddToBlock(const PatchStump& stump, const float* values, int value_stride, float* sums,
                float* rejected, int stride) {
  const F32 d;
  const auto dropped = hn::Set(d, -HUGE_VALF);
  const auto least = hn::Set(d, stump.pass_mark);
  const auto threshold = hn::Set(d, stump.threshold);
  const auto below = hn::Set(d, stump.below);
  const auto above = hn::Set(d, stump.above);
  auto best = dropped;
  for (int row = 0; row < kPatchBlock.height; ++row) {
    for (int lane = 0; lane < kPatchBlock.width; lane += kLanesOf<F32>) {
      const int at = row * stride + lane;
      const auto value = hn::Load(d, values + row * value_stride + lane);
      const auto sum = hn::Load(d, sums + at) + hn::IfThenElse(value < threshold, below, above);
      const auto kept = hn::IfThenElse(sum < least, dropped, sum);
      hn::Store(kept, d, sums + at);
      best = hn::Max(best, kept);
      if (rejected == nullptr) continue;
      hn::BlendedStore(hn::Set(d, stump.rejected_margin), kept < sum, d, rejected + at);
    }
  }
  return !hn::AllFalse(d, best > dropped);
}

template <class Term>
HWY_INLINE void AddToRows(const PatchRows& rows, float* sums, int stride, Term term) {
  const F32 d;
  const auto [left, top, width, height] = rows.windows;
  const int value_stride = rows.stride;
  const float* values = rows.values;
  sums += top * stride + left;
  for (int row = 0; row < height; ++row, values += value_stride, sums += stride) {
    for (int x = 0; x < width; x += kLanesOf<F32>) {
      hn::Store(hn::Load(d, sums + x) + term(hn::Load(d, values + x)), d, sums + x);
    }
  }
}

void AddLeaves(const PatchStump& stump, const PatchRows& rows, float* sums, int stride) {
  const F32 d;
  const auto threshold = hn::Set(d, stump.threshold);
  const auto below = hn::Set(d, stump.below - stump.LeafAtZero());
  const auto above = hn::Set(d, stump.above - stump.LeafAtZero());
  AddToRows(rows, sums, stride, [&](hn::Vec<F32> value) HWY_ATTR {
    return hn::IfThenElse(value < threshold, below, above);
  });
}

void AddAbsolute(const PatchRows& rows, float* sums, int stride) {
  AddToRows(rows, sums, stride, [](hn::Vec<F32> value) HWY_ATTR { return hn::Abs(value); });
}

void Pack(const PatchRows& rows, int16_t* out) {
  const F32 d;
  const hn::Rebind<int16_t, F32> d16;
  const int width = rows.windows.width;
  for (int row = 0; row < rows.windows.height; ++row, out += width) {
    const float* values = rows.values + row * rows.stride;
    for (int x = 0; x < width; x += kLanesOf<F32>) {
      const auto units = hn::Floor(hn::Load(d, values + x) * hn::Set(d, 1 / kPackedUnit));
      hn::StoreU(hn::DemoteTo(d16, hn::ConvertTo(I32(), units)), d16, out + x);
    }
  }
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(AddToBlock);
HWY_EXPORT(AddLeaves);
HWY_EXPORT(AddAbsolute);
HWY_EXPORT(Pack);

PatchSums::PatchSums(Size windows, float start, bool all_margins)
    : blocks_(BlocksOver(windows)),
      stride_(blocks_.width * kPatchBlock.width),
      sums_(blocks_.area() * kPatchBlock.area()),
      rejected_(all_margins ? blocks_.area() * kPatchBlock.area() : 0) {
  for (int y = 0; y < blocks_.height; ++y) {
    for (int x = 0; x < blocks_.width; ++x) live_.push_back({x, y});
  }
  std::fill_n(sums_.data(), blocks_.area() * kPatchBlock.area(), -HUGE_VALF);
  for (int row = 0; row < windows.height; ++row) {
    std::fill_n(sums_.data() + row * stride_, windows.width, start);
  }
}

void PatchSums::Add(const PatchStump& stump, const PatchResponse& response) {
  std::erase_if(live_, [&](Cell block) {
    const int x = block.x * kPatchBlock.width;
    const int y = block.y * kPatchBlock.height;
    const int at = y * stride_ + x;
    return !HWY_DYNAMIC_DISPATCH(AddToBlock)(stump, response.row(y) + x, response.stride(),
                                             sums_.data() + at,
                                             rejected_.empty() ? nullptr : &rejected_[at], stride_);
  });
}

void PatchSums::Add(const PatchStump& stump, const PatchRows& rows) {
  HWY_DYNAMIC_DISPATCH(AddLeaves)(stump, rows, sums_.data(), stride_);
}

void PatchSums::AddMagnitudes(const PatchRows& rows) {
  HWY_DYNAMIC_DISPATCH(AddAbsolute)(rows, sums_.data(), stride_);
}

void PackRows(const PatchRows& rows, int16_t* out) { HWY_DYNAMIC_DISPATCH(Pack)(rows, out); }

}  // namespace cascade
#endif
