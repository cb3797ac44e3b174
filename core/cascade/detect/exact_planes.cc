// The 32-bit integral images of each feature family.

#include <vector>

#include "cascade/detect/exact.h"
#include "cascade/features/hog.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/detect/exact_planes.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr U32 kU32;
constexpr F32 kF32;

template <int kStep>
void IntegrateGrey(const ExactProgram& program, const Tile& tile, int top, int bottom,
                   uint32_t* planes) {
  const PlaneLayout& layout = program.layout;
  const bool squares = std::holds_alternative<std::vector<HaarSplit>>(program.splits);
  for (int y = top + 1; y <= bottom; ++y) {
    IntegratePixels<kStep>(kU32, tile, y, layout, program.tilted, planes);
    if (!squares) continue;
    IntegrateRow<kStep>(kU32, tile.size.width, layout,
                        planes + layout.Offset(program.planes - 1, 0, y),
                        [pixels = tile.row(y - 1)](int i, int phase) HWY_ATTR {
                          const auto grey = LoadPixels<kStep>(kU32, pixels + i * kStep + phase);
                          return grey * grey;
                        });
  }
}

// The length and the direction of the gradient at `pixels`.
template <int kStep>
HWY_INLINE void StoreGradient(const uint8_t* pixels, ptrdiff_t stride, float scale,
                              uint32_t* length, uint32_t* direction) {
  const auto difference = [pixels](ptrdiff_t apart) HWY_ATTR {
    return hn::ConvertTo(kF32, hn::BitCast(I32(), LoadPixels<kStep>(kU32, pixels + apart) -
                                                      LoadPixels<kStep>(kU32, pixels - apart)));
  };
  const auto zero = hn::Zero(kF32);
  auto dx = difference(1);
  auto dy = difference(stride);
  hn::StoreU(hn::BitCast(kU32, hn::NearestInt(hn::Sqrt(dx * dx + dy * dy) * hn::Set(kF32, scale))),
             kU32, length);
  dx = hn::IfThenElse(dy < zero, hn::Neg(dx), dx);
  dy = hn::Abs(dy);
  auto found = hn::Set(kU32, kHogDirections - 1);
  for (int border = 0; border < kHogDirections; ++border) {
    const auto passed = dx <= dy * hn::Set(kF32, kHogBorders[border]);
    found = hn::IfThenElse(hn::RebindMask(kU32, passed), hn::Set(kU32, border), found);
  }
  hn::StoreU(found, kU32, direction);
}

template <int kStep>
void IntegrateGradients(const ExactProgram& program, const Tile& tile, int top, int bottom,
                        uint32_t* planes) {
  const PlaneLayout& layout = program.layout;
  const int width = tile.size.width;
  const int odd = layout.phase_stride;
  const float scale = HogScale(program.window);
  std::vector<uint32_t> row(2 * kStep * odd);
  uint32_t* lengths = row.data();
  uint32_t* directions = lengths + kStep * odd;
  for (int y = top + 1; y <= bottom; ++y) {
    for (int phase = 0; phase < kStep; ++phase) {
      for (int i = 0; i * kStep <= width; i += kLanesOf<U32>) {
        StoreGradient<kStep>(tile.row(y - 1) + i * kStep + phase, tile.stride, scale,
                             lengths + phase * odd + i, directions + phase * odd + i);
      }
    }
    const auto length = [=](int i, int phase)
                            HWY_ATTR { return hn::LoadU(kU32, lengths + phase * odd + i); };
    for (int direction = 0; direction < kHogDirections; ++direction) {
      IntegrateRow<kStep>(kU32, width, layout, planes + layout.Offset(direction, 0, y),
                          [=](int i, int phase) HWY_ATTR {
                            const auto found = hn::LoadU(kU32, directions + phase * odd + i);
                            return hn::IfThenElseZero(found == hn::Set(kU32, direction),
                                                      length(i, phase));
                          });
    }
    IntegrateRow<kStep>(kU32, width, layout, planes + layout.Offset(kHogDirections, 0, y), length);
  }
}

void IntegratePlanes(const ExactProgram& program, const Tile& tile, int top, int bottom,
                     uint32_t* planes) {
  const bool hog = std::holds_alternative<std::vector<HogSplit>>(program.splits);
  const auto integrate = program.layout.step == 1
                             ? (hog ? IntegrateGradients<1> : IntegrateGrey<1>)
                             : (hog ? IntegrateGradients<2> : IntegrateGrey<2>);
  integrate(program, tile, top, bottom, planes);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(IntegratePlanes);

void IntegrateExactly(const ExactProgram& program, const Tile& tile, int top, int bottom,
                      uint32_t* planes) {
  HWY_DYNAMIC_DISPATCH(IntegratePlanes)(program, tile, top, bottom, planes);
}

}  // namespace cascade
#endif
