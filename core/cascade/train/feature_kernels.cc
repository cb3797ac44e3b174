#include "cascade/train/feature_kernels.h"

#include "cascade/boost/feature_pool.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/train/feature_kernels.cc"
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Words = hn::CappedTag<uint32_t, 16>;
using Ints = hn::RebindToSigned<Words>;
using Floats = hn::RebindToFloat<Words>;

void HaarKernel(std::span<const WeightedRow> corners, const float* factors, size_t count,
                float* values) {
  const Words du;
  const Floats df;
  const size_t lanes = hn::Lanes(du);
  for (size_t i = 0; i < count; i += 2 * lanes) {
    auto first = hn::Zero(du);
    auto second = hn::Zero(du);
    for (const WeightedRow& corner : corners) {
      const auto weight = hn::Set(du, static_cast<uint32_t>(corner.weight));
      first = hn::Add(first, hn::Mul(weight, hn::LoadU(du, corner.sums + i)));
      second = hn::Add(second, hn::Mul(weight, hn::LoadU(du, corner.sums + i + lanes)));
    }
    const auto store = [&](hn::Vec<Words> sums, size_t at) HWY_ATTR {
      const auto value = hn::ConvertTo(df, hn::BitCast(Ints(), sums));
      hn::StoreU(hn::Mul(value, hn::LoadU(df, factors + at)), df, values + at);
    };
    store(first, i);
    store(second, i + lanes);
  }
}

void QuantizeKernel(const float* values, size_t count, uint8_t* bins) {
  const Floats df;
  const hn::Rebind<uint8_t, Floats> d8;
  const size_t lanes = hn::Lanes(df);
  auto low = hn::Set(df, values[0]);
  auto high = low;
  for (size_t i = 0; i < count; i += 2 * lanes) {
    const auto first = hn::LoadU(df, values + i);
    const auto second = hn::LoadU(df, values + i + lanes);
    low = hn::Min(low, hn::Min(first, second));
    high = hn::Max(high, hn::Max(first, second));
  }
  low = hn::MinOfLanes(df, low);
  const float range = hn::GetLane(hn::MaxOfLanes(df, high)) - hn::GetLane(low);
  const auto scale = hn::Set(df, range > 0 ? kBins / range : 0);
  for (size_t i = 0; i < count; i += lanes) {
    const auto position = hn::Mul(hn::Sub(hn::LoadU(df, values + i), low), scale);
    hn::StoreU(hn::DemoteTo(d8, hn::ConvertTo(Ints(), position)), d8, bins + i);
  }
}

template <class Sum>
void LbpKernel(const std::array<const Sum*, 16> grid, size_t count, uint8_t* codes) {
  const hn::CappedTag<Sum, 32> d;
  const hn::RebindToSigned<decltype(d)> di;
  const hn::Rebind<uint8_t, decltype(d)> d8;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto cell = [&](int column, int row) HWY_ATTR {
      const auto at = [&](int corner)
                          HWY_ATTR { return hn::LoadU(d, grid[row * 4 + column + corner] + i); };
      return hn::Sub(hn::Sub(at(5), at(4)), hn::Sub(at(1), at(0)));
    };
    const auto centre = cell(1, 1);
    const auto bit = [&](int column, int row, Sum value) HWY_ATTR {
      return hn::IfThenZeroElse(hn::Lt(cell(column, row), centre), hn::Set(d, value));
    };
    const auto top = hn::Or3(bit(0, 0, 128), bit(1, 0, 64), bit(2, 0, 32));
    const auto bottom = hn::Or3(bit(2, 2, 8), bit(1, 2, 4), bit(0, 2, 2));
    const auto code = hn::Or3(top, bottom, hn::Or(bit(2, 1, 16), bit(0, 1, 1)));
    hn::StoreU(hn::DemoteTo(d8, hn::BitCast(di, code)), d8, codes + i);
  }
}

void NarrowLbpKernel(const std::array<const uint16_t*, 16>& grid, size_t count, uint8_t* codes) {
  LbpKernel(grid, count, codes);
}

void WideLbpKernel(const std::array<const uint32_t*, 16>& grid, size_t count, uint8_t* codes) {
  LbpKernel(grid, count, codes);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(HaarKernel);
HWY_EXPORT(QuantizeKernel);
HWY_EXPORT(NarrowLbpKernel);
HWY_EXPORT(WideLbpKernel);

void HaarValues(std::span<const WeightedRow> corners, const float* factors, size_t count,
                float* values) {
  HWY_DYNAMIC_DISPATCH(HaarKernel)(corners, factors, count, values);
}

void Quantize(const float* values, size_t count, uint8_t* bins) {
  HWY_DYNAMIC_DISPATCH(QuantizeKernel)(values, count, bins);
}

void LbpCodes(const std::array<const uint16_t*, 16>& grid, size_t count, uint8_t* codes) {
  HWY_DYNAMIC_DISPATCH(NarrowLbpKernel)(grid, count, codes);
}

void LbpCodes(const std::array<const uint32_t*, 16>& grid, size_t count, uint8_t* codes) {
  HWY_DYNAMIC_DISPATCH(WideLbpKernel)(grid, count, codes);
}

}  // namespace cascade
#endif
