#include <algorithm>
#include <array>
#include <variant>

#include "cascade/detect/exact.h"
#include "cascade/detect/kernel.h"
#include "cascade/features/hog.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/detect/exact_kernel.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

constexpr U32 kU32;
constexpr I32 kI32;
constexpr F32 kF32;
constexpr hn::Repartition<double, F32> kF64;
constexpr int kLanes = kLanesOf<F32>;
constexpr int kHalf = kLanes / 2;
using Floats = hn::Vec<F32>;
using Doubles = hn::Vec<decltype(kF64)>;

// Half 0 or half 1 of a vector of 32-bit lanes.
template <class D>
HWY_INLINE Doubles Widen(D /*d*/, hn::Vec<D> v, int half) {
  const hn::Half<D> narrow;
  return hn::PromoteTo(kF64, half == 0 ? hn::LowerHalf(narrow, v) : hn::UpperHalf(narrow, v));
}

HWY_INLINE Floats Narrow(const Doubles (&halves)[2]) {
  const hn::Half<F32> narrow;
  return hn::Combine(kF32, hn::DemoteTo(narrow, halves[1]), hn::DemoteTo(narrow, halves[0]));
}

HWY_INLINE Floats RealSum(const uint32_t* origin, const std::array<int32_t, 4>& box) {
  return hn::ConvertTo(kF32, hn::BitCast(kI32, BoxSum(kU32, origin, box)));
}

// One vector of windows. Each family says which are worth a look, and which go left at a split.
template <class Split>
struct Windows;

template <>
struct Windows<HaarSplit> {
  HWY_INLINE Windows(const ExactProgram& program, const uint32_t* first) : origin(first) {
    const Box box = NormBox(program.window);
    const auto sums = hn::BitCast(kI32, BoxSum(kU32, origin, program.layout.Offsets(0, box)));
    // The squares are unsigned, and only signed lanes convert.
    const auto squares =
        hn::BitCast(kI32, BoxSum(kU32, origin, program.layout.Offsets(program.planes - 1, box))) ^
        hn::SignBit(kI32);
    const Doubles area = hn::Set(kF64, box.area());
    Doubles inverse[2];
    for (int half = 0; half < 2; ++half) {
      const Doubles sum = Widen(kI32, sums, half);
      const Doubles square = Widen(kI32, squares, half) + hn::Set(kF64, 0x1p31);
      inverse[half] =
          hn::Set(kF64, 1) / hn::Sqrt(hn::Max(area * square - sum * sum, hn::Set(kF64, 1)));
    }
    inverse_norm = Narrow(inverse);
    for (int half = 0; half < 2; ++half) {
      const auto lively = area * Widen(kF32, inverse_norm, half) < hn::Set(kF64, kMaxFlatness);
      worth_a_look |= BitsOf(kF64, lively) << half * kHalf;
    }
  }

  HWY_INLINE hn::Mask<F32> GoLeft(const HaarSplit& split) const {
    const auto term = [&](int i) HWY_ATTR {
      return hn::Set(kF32, split.weights[i]) * RealSum(origin, split.boxes[i]);
    };
    Floats value = term(0) + term(1);
    if (split.weights[2] != 0) value = value + term(2);
    return value * inverse_norm < hn::Set(kF32, split.threshold);
  }

  Floats inverse_norm;
  const uint32_t* origin;
  uint32_t worth_a_look = 0;
};

template <>
struct Windows<LbpSplit> {
  HWY_INLINE Windows(const ExactProgram& /*program*/, const uint32_t* first) : origin(first) {}

  HWY_INLINE hn::Mask<F32> GoLeft(const LbpSplit& split) const {
    return hn::RebindMask(kF32, InSubset(kU32, origin, split));
  }

  const uint32_t* origin;
  uint32_t worth_a_look = FirstBits(kLanes);
};

template <>
struct Windows<HogSplit> {
  HWY_INLINE Windows(const ExactProgram& program, const uint32_t* first)
      : origin(first), epsilon(kHogEpsilon * HogScale(program.window)) {}

  HWY_INLINE hn::Mask<F32> GoLeft(const HogSplit& split) const {
    return RealSum(origin, split.cell) / (RealSum(origin, split.block) + hn::Set(kF32, epsilon)) <
           hn::Set(kF32, split.threshold);
  }

  const uint32_t* origin;
  float epsilon;
  uint32_t worth_a_look = FirstBits(kLanes);
};

// Each window's leaf. Nodes come after their parents, so one pass over them walks every lane down.
template <class Split>
HWY_INLINE Floats Leaves(const Windows<Split>& windows, const Split* splits,
                         const ExactProgram::Fork* forks) {
  Floats leaves = hn::Zero(kF32);
  auto nodes = hn::Zero(kI32);
  for (int node = 0; node < forks->tree_size; ++node) {
    const auto here = nodes == hn::Set(kI32, node);
    if (node > 0 && hn::AllFalse(kI32, here)) continue;
    const ExactProgram::Fork& fork = forks[node];
    const auto left = windows.GoLeft(splits[node]);
    const Floats leaf =
        hn::IfThenElse(left, hn::Set(kF32, fork.left_leaf), hn::Set(kF32, fork.right_leaf));
    if (forks->tree_size == 1) return leaf;
    const auto next = hn::IfThenElse(hn::RebindMask(kI32, left), hn::Set(kI32, fork.left),
                                     hn::Set(kI32, fork.right));
    leaves = hn::IfThenElse(hn::RebindMask(kF32, here), leaf, leaves);
    nodes = hn::IfThenElse(here, next, nodes);
  }
  return leaves;
}

// Which of the `alive` windows pass the stage. Adds to their margins.
template <class Split>
HWY_INLINE uint32_t RunStage(const ExactProgram& program, const ExactProgram::StageRange& stage,
                             const Split* splits, const Windows<Split>& windows, uint32_t alive,
                             Doubles (&margins)[2]) {
  Doubles sums[2] = {hn::Zero(kF64), hn::Zero(kF64)};
  for (int root = stage.begin; root < stage.end; root += program.forks[root].tree_size) {
    const Floats leaves = Leaves(windows, splits + root, &program.forks[root]);
    for (int half = 0; half < 2; ++half) sums[half] = sums[half] + Widen(kF32, leaves, half);
  }
  uint32_t passed = 0;
  for (int half = 0; half < 2; ++half) {
    const Doubles mark = hn::Set(kF64, stage.pass_mark);
    const auto passes = hn::And(MaskOf(kF64, alive >> half * kHalf), sums[half] >= mark);
    margins[half] =
        margins[half] +
        hn::IfThenElseZero(passes, (sums[half] - mark) * hn::Set(kF64, stage.margin_weight));
    passed |= BitsOf(kF64, passes) << half * kHalf;
  }
  return passed;
}

template <class Split>
uint32_t AcceptVector(const ExactProgram& program, const Split* splits, const uint32_t* origin,
                      uint32_t candidates, bool rate_rejected, float* margins_out, Pacer& pacer) {
  const Windows<Split> windows(program, origin);
  candidates &= windows.worth_a_look;
  Doubles margins[2] = {hn::Zero(kF64), hn::Zero(kF64)};
  uint32_t passed[kMaxStages];
  uint32_t accepted = program.stages.empty() ? candidates : 0;
  // `last` is the furthest stage that some window may still reach.
  int last = program.last_root;
  for (int index = 0; index <= last; ++index) {
    const ExactProgram::StageRange& stage = program.stages[index];
    passed[index] = stage.parent < 0 ? candidates : passed[stage.parent];
    if (passed[index] == 0 || pacer.Stopped(stage.end - stage.begin)) {
      passed[index] = 0;
      continue;
    }
    passed[index] = RunStage(program, stage, splits, windows, passed[index], margins);
    if (stage.last_child < 0) accepted |= passed[index];
    if (passed[index] != 0) last = std::max(last, stage.last_child);
  }
  Floats result = Narrow(margins);
  if (rate_rejected) {
    Floats rejected = hn::Set(kF32, -Shortfall(0, 1));
    for (int index = 0; index <= last; ++index) {
      const Floats margin = hn::Set(kF32, program.stages[index].rejected_margin);
      rejected = hn::IfThenElse(MaskOf(kF32, passed[index]), margin, rejected);
    }
    result = hn::IfThenElse(MaskOf(kF32, accepted), result, rejected);
  }
  hn::StoreU(result, kF32, margins_out);
  return accepted;
}

template <class Split>
uint32_t FailVector(const ExactProgram& program, const Split* splits, const uint32_t* origin) {
  const Windows<Split> windows(program, origin);
  Doubles unused[2] = {hn::Zero(kF64), hn::Zero(kF64)};
  uint32_t failed = program.stages.empty() ? 0 : windows.worth_a_look;
  for (int index = 0; index <= program.last_root && failed != 0; ++index) {
    const ExactProgram::StageRange& stage = program.stages[index];
    if (stage.parent < 0) failed &= ~RunStage(program, stage, splits, windows, failed, unused);
  }
  return failed;
}

uint32_t AcceptWord(const ExactProgram& program, const uint32_t* origin, uint32_t candidates,
                    bool rate_rejected, float* margins, Pacer& pacer) {
  uint32_t accepted = 0;
  for (int lane = 0; lane < kWord; lane += kLanes) {
    const uint32_t here = candidates >> lane & FirstBits(kLanes);
    if (here == 0) continue;
    const auto accept = [&](const auto& splits) {
      return AcceptVector(program, splits.data(), origin + lane, here, rate_rejected,
                          margins + lane, pacer);
    };
    accepted |= std::visit(accept, program.splits) << lane;
  }
  return accepted;
}

uint32_t FailWord(const ExactProgram& program, const uint32_t* origin) {
  uint32_t failed = 0;
  for (int lane = 0; lane < kWord; lane += kLanes) {
    const auto fail = [&](const auto& splits) {
      return FailVector(program, splits.data(), origin + lane);
    };
    failed |= std::visit(fail, program.splits) << lane;
  }
  return failed;
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(AcceptWord);
HWY_EXPORT(FailWord);

uint32_t AcceptedWindows(const ExactProgram& program, const uint32_t* origin, uint32_t candidates,
                         bool rate_rejected, std::array<float, kWord>& margins, Pacer& pacer) {
  return HWY_DYNAMIC_DISPATCH(AcceptWord)(program, origin, candidates, rate_rejected,
                                          margins.data(), pacer);
}

uint32_t FailFirstStage(const ExactProgram& program, const uint32_t* origin) {
  return HWY_DYNAMIC_DISPATCH(FailWord)(program, origin);
}

}  // namespace cascade
#endif
