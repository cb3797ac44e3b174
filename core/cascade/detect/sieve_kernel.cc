// The order of the sieve's work. Neighbouring windows share a vector while enough of them live;
// the stragglers are then packed into full vectors again.

#include <algorithm>
#include <bit>

#include "cascade/detect/sieve.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cascade/detect/sieve_kernel.cc"
#include <hwy/foreach_target.h>

#include "cascade/detect/sieve_planes-inl.h"
#include "cascade/detect/sieve_stage-inl.h"

HWY_BEFORE_NAMESPACE();
namespace cascade::HWY_NAMESPACE {
namespace {

using Run = SieveScratch::Run;
using Straggler = SieveScratch::Straggler;

constexpr int kLanes = kLanesOf<U16>;
// A patch of windows goes through the stages together; its corners fit the first-level cache.
constexpr Size kPatch{64, 32};
constexpr int kPatchRuns = kPatch.width * kPatch.height / kLanes;

class Sifter {
 public:
  Sifter(const SieveProgram& program, int step, SieveScratch& scratch, uint32_t* candidates,
         Pacer& pacer)
      : program_(program),
        code_(program.tiles[step - 1]),
        scratch_(scratch),
        candidates_(candidates),
        pacer_(pacer),
        stages_(static_cast<int>(code_.stages.size())),
        sift_(program.haar ? SiftRuns<HaarVectors, 4> : SiftRuns<LbpVectors, 2>) {}

  void SiftTile(Size windows) {
    for (int row = 0; row < windows.height; row += kPatch.height) {
      for (int column = 0; column < windows.width; column += kPatch.width) {
        SiftPatch(Intersection({column, row, kPatch.width, kPatch.height},
                               {0, 0, windows.width, windows.height}));
      }
    }
    for (int stage = 0; stage < stages_; ++stage) {
      while (!scratch_.waiting[stage].empty()) SiftBlock(stage);
    }
  }

 private:
  void SiftPatch(const Box& patch) {
    Run runs[kPatchRuns];
    int count = 0;
    const int16_t* deviations = scratch_.deviations.data();
    const int row_windows = TileCapacity(program_.window, code_.layout.step).width;
    const int row_pitch = code_.layout.step * code_.layout.row_stride;
    for (int row = patch.y; row < patch.bottom(); ++row) {
      for (int column = patch.x; column < patch.right(); column += kLanes) {
        Run& run = runs[count] = {row * row_pitch + column, row * row_windows + column,
                                  FirstBits(std::min(kLanes, patch.right() - column))};
        if (program_.haar) {
          run.alive &= ~BitsOf(I16(), hn::Load(I16(), deviations + run.window) == hn::Zero(I16()));
        }
        count += run.alive != 0;
      }
    }
    for (int stage = 0; stage < stages_ && count > 0; ++stage) {
      const SieveCode::StageRange& range = code_.stages[stage];
      if (pacer_.Stopped(count * (range.end - range.begin))) return;
      sift_(code_, range, scratch_.planes.data(), deviations, runs, count);
      count = KeepFullRuns(runs, count, stage + 1);
    }
    for (int i = 0; i < count; ++i) {
      candidates_[runs[i].window / kWord] |= runs[i].alive << runs[i].window % kWord;
    }
  }

  // Returns how many runs go on to `stage` as they are. The others' windows wait for it.
  int KeepFullRuns(Run* runs, int count, int stage) {
    const int limit = stage < stages_ ? std::min(code_.stages[stage].sparse_limit, kLanes / 2) : 0;
    Run sparse[kPatchRuns];
    int kept = 0;
    int sparse_count = 0;
    for (int i = 0; i < count; ++i) {
      const Run run = runs[i];
      const int alive = static_cast<int>(hwy::PopCount(run.alive));
      runs[kept] = sparse[sparse_count] = run;
      kept += alive > limit;
      sparse_count += static_cast<unsigned>(alive - 1) < static_cast<unsigned>(limit);
    }
    for (int i = 0; i < sparse_count; ++i) {
      for (uint32_t rest = sparse[i].alive; rest != 0; rest &= rest - 1) {
        const int lane = std::countr_zero(rest);
        scratch_.waiting[stage].push_back({sparse[i].origin + lane, sparse[i].window + lane});
      }
    }
    return kept;
  }

  // Packs a word of waiting windows and sifts them from `stage` on, until few are left.
  void SiftBlock(int stage) {
    // Windows that wait for later stages fill it up: to repeat a stage does them no harm.
    alignas(64) int32_t origins[kWord] = {};
    alignas(64) int16_t deviations[kWord] = {};
    int32_t windows[kWord];
    int count = 0;
    bool others_wait = false;
    for (int from = stage; from < stages_ && !others_wait; ++from) {
      std::vector<Straggler>& waiting = scratch_.waiting[from];
      for (; count < kWord && !waiting.empty(); ++count, waiting.pop_back()) {
        origins[count] = waiting.back().origin;
        windows[count] = waiting.back().window;
        if (program_.haar) deviations[count] = scratch_.deviations.data()[windows[count]];
      }
      others_wait = !waiting.empty();
    }

    const SieveCode& code = program_.block;
    uint16_t* block = scratch_.block.data();
    for (int lane = 0; lane < count; lane += kLanes) {
      PackWindows(program_, code_.layout, scratch_.planes.data(), origins + lane, block + lane);
    }
    uint32_t alive = FirstBits(count);
    do {
      const SieveCode::StageRange& range = code.stages[stage];
      if (pacer_.Stopped(range.end - range.begin)) return;
      Run runs[kWord / kLanes];
      int live_runs = 0;
      for (int lane = 0; lane < kWord; lane += kLanes) {
        runs[live_runs] = {lane, lane, alive >> lane & FirstBits(kLanes)};
        live_runs += runs[live_runs].alive != 0;
      }
      sift_(code, range, block, deviations, runs, live_runs);
      alive = 0;
      for (int i = 0; i < live_runs; ++i) alive |= runs[i].alive << runs[i].window;
      ++stage;
    } while (stage < stages_ &&
             std::popcount(alive) >
                 (others_wait ? std::min(code.stages[stage].sparse_limit, kWord / 2) : 0));

    for (; alive != 0; alive &= alive - 1) {
      const int lane = std::countr_zero(alive);
      if (stage < stages_) {
        scratch_.waiting[stage].push_back({origins[lane], windows[lane]});
      } else {
        candidates_[windows[lane] / kWord] |= 1U << windows[lane] % kWord;
      }
    }
  }

  const SieveProgram& program_;
  const SieveCode& code_;
  SieveScratch& scratch_;
  uint32_t* candidates_;
  Pacer& pacer_;
  const int stages_;
  decltype(&SiftRuns<HaarVectors, 1>) const sift_;
};

void SiftTile(const SieveProgram& program, const Tile& tile, int step, SieveScratch& scratch,
              uint32_t* candidates, Pacer& pacer) {
  (step == 1 ? PrepareSieve<1> : PrepareSieve<2>)(program, tile, scratch);
  Sifter(program, step, scratch, candidates, pacer).SiftTile(tile.windows);
}

}  // namespace
}  // namespace cascade::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cascade {

HWY_EXPORT(SiftTile);

void Sift(const SieveProgram& program, const Tile& tile, int step, SieveScratch& scratch,
          uint32_t* candidates, Pacer& pacer) {
  HWY_DYNAMIC_DISPATCH(SiftTile)(program, tile, step, scratch, candidates, pacer);
}

}  // namespace cascade
#endif
