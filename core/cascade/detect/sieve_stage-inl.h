// One stage of the sieve on a few vectors of windows. Highway includes this once for each
// instruction set.

#if defined(CASCADE_DETECT_SIEVE_STAGE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef CASCADE_DETECT_SIEVE_STAGE_INL_H_
#undef CASCADE_DETECT_SIEVE_STAGE_INL_H_
#else
#define CASCADE_DETECT_SIEVE_STAGE_INL_H_
#endif

#include "cascade/detect/lanes-inl.h"
#include "cascade/detect/sieve.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {

using Words = hn::Vec<U16>;

HWY_INLINE Words Fill(Splat splat) { return hn::BitCast(U16(), hn::Set(U32(), splat.twice)); }

// kCount vectors are taken together, so that each split's numbers are loaded once for all of them.
// A family's Test() calls answer(k, surely, maybe) for each: the windows that say yes to the split.
template <int kCount>
class LbpVectors {
 public:
  HWY_INLINE LbpVectors(const SieveCode& code, const uint16_t* planes,
                        const int16_t* /*deviations*/, const SieveScratch::Run* runs)
      : splits_(code.lbp.data()) {
    for (int k = 0; k < kCount; ++k) origins_[k] = planes + runs[k].origin;
  }

  template <class Answer>
  HWY_INLINE void Test(int index, Answer answer) const {
    for (int k = 0; k < kCount; ++k) {
      const auto yes = InSubset(U16(), origins_[k], splits_[index]);
      answer(k, yes, yes);
    }
  }

 private:
  const LbpSplit* splits_;
  const uint16_t* origins_[kCount];
};

template <int kCount>
class HaarVectors {
 public:
  HWY_INLINE HaarVectors(const SieveCode& code, const uint16_t* planes, const int16_t* deviations,
                         const SieveScratch::Run* runs)
      : splits_(code.haar.data()), boxes_(code.boxes.data()) {
    for (int k = 0; k < kCount; ++k) {
      origins_[k] = planes + runs[k].origin;
      deviations_[k] = hn::Load(I16(), deviations + runs[k].window);
    }
  }

  template <class Answer>
  HWY_INLINE void Test(int index, Answer answer) const {
    const SieveHaarSplit& split = splits_[index];
    const SieveBox* box = boxes_ + split.first_box;
    const auto compare = [&](int k, Words least, Words most) HWY_ATTR {
      answer(k, Exceeds(k, least, split.above), Exceeds(k, most, split.below));
    };
    if (split.form == HaarForm::kEdge) {
      for (int k = 0; k < kCount; ++k) {
        const Words middle = hn::LoadU(U16(), origins_[k] + box[1].corners[0]) -
                             hn::LoadU(U16(), origins_[k] + box[1].corners[1]);
        const Words value = Sum(k, box[0]) + (middle + middle);
        compare(k, value, value);
      }
    } else if (split.form == HaarForm::kTwoBoxes) {
      for (int k = 0; k < kCount; ++k) {
        const Words value = Sum(k, box[0]) + Weighted(k, box[1]);
        compare(k, value, value);
      }
    } else if (split.form == HaarForm::kThreeBoxes) {
      for (int k = 0; k < kCount; ++k) {
        const Words value = Sum(k, box[0]) + Weighted(k, box[1]) + Weighted(k, box[2]);
        compare(k, value, value);
      }
    } else {
      Words values[kCount];
      for (Words& value : values) value = hn::Zero(U16());
      for (const SieveBox* end = box + split.added; box != end; ++box) {
        for (int k = 0; k < kCount; ++k) values[k] = values[k] + Scaled(k, *box);
      }
      for (const SieveBox* end = box + split.subtracted; box != end; ++box) {
        for (int k = 0; k < kCount; ++k) values[k] = values[k] - Scaled(k, *box);
      }
      const Words error = Fill(split.error);
      for (int k = 0; k < kCount; ++k) compare(k, values[k] - error, values[k] + error);
    }
  }

 private:
  HWY_INLINE Words Sum(int k, const SieveBox& box) const {
    return BoxSum(U16(), origins_[k], box.corners);
  }
  HWY_INLINE Words Weighted(int k, const SieveBox& box) const {
    return Sum(k, box) * Fill(box.weight);
  }
  HWY_INLINE Words Scaled(int k, const SieveBox& box) const {
    return hn::MulHigh(Sum(k, box), Fill(box.weight));
  }
  HWY_INLINE hn::Mask<U16> Exceeds(int k, Words value, Splat threshold) const {
    const auto limit = hn::MulHigh(deviations_[k], hn::BitCast(I16(), Fill(threshold)));
    return hn::RebindMask(U16(), hn::BitCast(I16(), value) > limit);
  }

  hn::Vec<I16> deviations_[kCount];
  const SieveHaarSplit* splits_;
  const SieveBox* boxes_;
  const uint16_t* origins_[kCount];
};

// Walks every lane down the tree at `root`, and takes the leaf's penalty from its budget.
template <int kCount, class Vectors>
HWY_INLINE void ChargeTree(const Vectors& vectors, const SieveCode::Fork* forks, int root,
                           Words (&budgets)[kCount]) {
  using Mask = hn::Mask<U16>;
  const auto next = [&](int node, Mask surely, Mask maybe) HWY_ATTR {
    return hn::IfThenElse(surely, Fill(forks[node].yes),
                          hn::IfThenZeroElse(maybe, Fill(forks[node].no)));
  };
  Words states[kCount];
  vectors.Test(root, [&](int k, Mask surely, Mask maybe)
                         HWY_ATTR { states[k] = next(root, surely, maybe); });
  const int size = forks[root].tree_size;
  for (int node = 1; node < size; ++node) {
    const Words state = hn::Set(U16(), kRootState - node);
    // Looking whether any window is here pays only in large trees.
    if (size > 7) {
      Mask here = states[0] == state;
      for (int k = 1; k < kCount; ++k) here = hn::Or(here, states[k] == state);
      if (hn::AllFalse(U16(), here)) continue;
    }
    vectors.Test(root + node, [&](int k, Mask surely, Mask maybe) HWY_ATTR {
      states[k] = hn::IfThenElse(states[k] == state, next(root + node, surely, maybe), states[k]);
    });
  }
  for (int k = 0; k < kCount; ++k) budgets[k] = hn::SaturatedSub(budgets[k], states[k]);
}

// Clears the bits of the windows in runs[0] to runs[kCount - 1] that surely fail the stage.
template <template <int> class Vectors, int kCount>
HWY_INLINE void SiftVectors(const SieveCode& code, const SieveCode::StageRange& stage,
                            const uint16_t* planes, const int16_t* deviations,
                            SieveScratch::Run* runs) {
  const Vectors<kCount> vectors(code, planes, deviations, runs);
  const SieveCode::Fork* forks = code.forks.data();
  Words budgets[kCount];
  for (Words& budget : budgets) budget = hn::Set(U16(), kStageBudget);
  for (int stump = stage.begin; stump < stage.first_tree; ++stump) {
    const Words penalty = Fill(forks[stump].yes);
    vectors.Test(stump, [&](int k, hn::Mask<U16> surely, hn::Mask<U16> /*maybe*/) HWY_ATTR {
      budgets[k] = hn::SaturatedSub(budgets[k], hn::IfThenElseZero(surely, penalty));
    });
  }
  for (int root = stage.first_tree; root < stage.end; root += forks[root].tree_size) {
    ChargeTree(vectors, forks, root, budgets);
  }
  for (int k = 0; k < kCount; ++k) runs[k].alive &= ~BitsOf(U16(), budgets[k] == hn::Zero(U16()));
}

template <template <int> class Vectors, int kCount>
void SiftRuns(const SieveCode& code, const SieveCode::StageRange& stage, const uint16_t* planes,
              const int16_t* deviations, SieveScratch::Run* runs, int count) {
  for (; count >= kCount; count -= kCount, runs += kCount) {
    SiftVectors<Vectors, kCount>(code, stage, planes, deviations, runs);
  }
  if constexpr (kCount > 1) {
    if (count > 0) SiftRuns<Vectors, kCount / 2>(code, stage, planes, deviations, runs, count);
  }
}

}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
