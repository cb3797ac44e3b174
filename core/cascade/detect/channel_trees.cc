// Every split of a tree is tried on a whole vector of neighbouring windows. With a byte a lane that
// costs less than walking the tree for two of them, so survivors are never gathered.

#include <algorithm>
#include <array>
#include <bit>

#include "cascade/detect/channel_program.h"
#include "cascade/features/channels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/detect/channel_trees.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr hn::RebindToSigned<U8> kI8;
constexpr I16 kI16;
constexpr int kLanes = kLanesOf<U8>;
using Bytes = hn::Vec<decltype(kI8)>;

HWY_INLINE Bytes Fill(uint32_t four) { return hn::BitCast(kI8, hn::Set(U32(), four)); }

template <int kDepth, int kNode = 0>
HWY_INLINE Bytes Leaves(const int8_t* origin, const ChannelProgram::Split* splits,
                        const uint32_t* leaves) {
  constexpr int kInner = (1 << kDepth) - 1;
  if constexpr (kNode >= kInner) {
    return Fill(leaves[kNode - kInner]);
  } else {
    const ChannelProgram::Split& split = splits[kNode];
    const Bytes value =
        hn::SaturatedSub(hn::LoadU(kI8, origin + split.plus), hn::LoadU(kI8, origin + split.minus));
    return hn::IfThenElse(value > Fill(split.limit),
                          Leaves<kDepth, 2 * kNode + 2>(origin, splits, leaves),
                          Leaves<kDepth, 2 * kNode + 1>(origin, splits, leaves));
  }
}

// The sums of one vector of windows: the even ones, then the odd ones. Each has a bit in `alive`.
struct Sums {
  hn::Vec<I16> values[2];
  uint32_t alive[2];

  // Calls visit(lane, sum) for the windows in `bits` of one half.
  template <class Visit>
  HWY_INLINE void ForEach(int odd, uint32_t bits, Visit visit) const {
    HWY_ALIGN int16_t sums[kLanes / 2];
    hn::Store(values[odd], kI16, sums);
    for (; bits != 0; bits &= bits - 1) {
      const int index = std::countr_zero(bits);
      visit(2 * index + odd, sums[index]);
    }
  }
};

// Returns how many trees were tried.
template <int kDepth>
HWY_INLINE int RunStages(const ChannelProgram& program, const int8_t* origin, Sums& sums,
                         float* margins) {
  const ChannelProgram::Split* splits = program.splits.data();
  const uint32_t* leaves = program.leaves.data();
  int trees = 0;
  for (const ChannelProgram::StageEnd& stage : program.stages) {
    for (int left = stage.trees; left > 0; --left) {
      const auto pairs = hn::BitCast(kI16, Leaves<kDepth>(origin, splits, leaves));
      sums.values[0] = hn::SaturatedAdd(sums.values[0], hn::ShiftRight<8>(hn::ShiftLeft<8>(pairs)));
      sums.values[1] = hn::SaturatedAdd(sums.values[1], hn::ShiftRight<8>(pairs));
      splits += (1 << kDepth) - 1;
      leaves += 1 << kDepth;
    }
    trees += stage.trees;
    for (int odd = 0; odd < 2; ++odd) {
      const uint32_t fallen =
          sums.alive[odd] & BitsOf(kI16, sums.values[odd] < hn::Set(kI16, stage.pass_mark));
      sums.alive[odd] ^= fallen;
      if (margins == nullptr) continue;
      sums.ForEach(odd, fallen, [&](int lane, int) { margins[lane] = stage.rejected_margin; });
    }
    if ((sums.alive[0] | sums.alive[1]) == 0) break;
  }
  return trees;
}

template <int kDepth>
std::vector<Hit> RunTile(const ChannelProgram& program, const int8_t* planes, Size windows,
                         float* margins, Pacer& pacer) {
  std::vector<Hit> hits;
  const int row_stride = ChannelPlanes::RowStride(program.cells.width);
  // Down a strip, so that most of a window's rows are in the cache from the one above.
  for (int column = 0; column < windows.width; column += kLanes) {
    const int count = std::min(kLanes, windows.width - column);
    for (int row = 0; row < windows.height; ++row) {
      float* out = margins == nullptr ? nullptr : margins + row * windows.width + column;
      Sums sums{{hn::Zero(kI16), hn::Zero(kI16)},
                {FirstBits((count + 1) / 2), FirstBits(count / 2)}};
      const int trees = RunStages<kDepth>(program, planes + row * row_stride + column, sums, out);
      if (pacer.Stopped(trees * kDepth)) return hits;
      for (int odd = 0; odd < 2; ++odd) {
        sums.ForEach(odd, sums.alive[odd], [&](int lane, int sum) {
          hits.push_back({.x = column + lane, .y = row, .margin = sum * program.leaf_unit});
          if (out != nullptr) out[lane] = hits.back().margin;
        });
      }
    }
  }
  return hits;
}

std::vector<Hit> RunTrees(const ChannelProgram& program, const int8_t* planes, Size windows,
                          float* margins, Pacer& pacer) {
  static_assert(kMaxChannelTreeDepth == 4);
  constexpr std::array kByDepth{RunTile<1>, RunTile<2>, RunTile<3>, RunTile<4>};
  return kByDepth[program.depth - 1](program, planes, windows, margins, pacer);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(RunTrees);

std::vector<Hit> RunChannelTrees(const ChannelProgram& program, const int8_t* planes, Size windows,
                                 float* margins, Pacer& pacer) {
  return HWY_DYNAMIC_DISPATCH(RunTrees)(program, planes, windows, margins, pacer);
}

}  // namespace cascade
#endif
