// Stump by stump over a whole tile, leaving out the blocks in which every window has fallen.

#include <algorithm>
#include <cmath>

#include "cascade/detect/kernel.h"
#include "cascade/detect/patch_sums.h"
#include "cascade/features/patches.h"

namespace cascade {
namespace {

struct PatchProgram {
  explicit PatchProgram(const Model& model) : window(model.window()) {
    const ModelSpec& spec = model.spec();
    const auto& features = std::get<std::vector<PatchFeature>>(spec.features);
    for (const PatchFeature& feature : features) {
      templates.emplace_back(feature);
      filters.set(static_cast<size_t>(feature.filter));
      reach = std::max(reach, Reach(feature));
    }
    for (size_t stage = 0; stage < spec.stages.size(); ++stage) {
      for (const Tree& tree : spec.stages[stage].trees) {
        stumps.push_back(
            {tree.nodes[0].feature, tree.nodes[0].threshold, tree.leaves[0], tree.leaves[1]});
      }
      // With one stage, the map is the sum itself, as published.
      if (spec.stages.size() > 1) {
        stumps.back().pass_mark = spec.stages[stage].PassMark();
        stumps.back().rejected_margin = RejectedMargin(spec.stages, stage);
      }
    }
    if (stumps.empty()) return;
    pass_mark = spec.stages.back().PassMark();
    float needed = pass_mark;
    for (size_t i = stumps.size(); i-- > 0;) {
      stumps[i].hopeless = needed;
      // The slack covers the rounding of the sums.
      const float best = std::max(stumps[i].below, stumps[i].above);
      needed -= best + 1e-6F * (std::abs(needed) + std::abs(best));
    }
  }

  // The filtered pixels that so many windows depend on.
  Size Region(Size windows) const {
    return {windows.width + window.width + 2 * reach, windows.height + window.height + 2 * reach};
  }

  Size window;
  Size capacity{std::max(288, CeilDiv(window.width, 16) * 16), std::max(288, window.height)};
  int reach = 0;
  std::bitset<kPatchFilters> filters;
  std::vector<PatchTemplate> templates;
  std::vector<PatchStump> stumps;
  float pass_mark = 0;
};

class PatchScanner : public TileScanner {
 public:
  PatchScanner(const PatchProgram& program, Pacer& pacer)
      : program_(program),
        pacer_(pacer),
        most_(program.Region(program.capacity)),
        stride_(most_.width + 2 * PatchPlanes::kApron),
        pixels_(static_cast<size_t>(stride_) * (most_.height + 2 * PatchPlanes::kApron)),
        planes_(most_),
        response_(program.capacity) {}

  std::vector<Hit> Scan(const ScanImage& image, const Level& level, const Box& windows,
                        float* margins) override {
    const int left = level.left + windows.x;
    const int top = level.top + windows.y;
    const int reach = program_.reach;
    constexpr int kApron = PatchPlanes::kApron;
    const Size region = program_.Region(windows.size());
    image.Resample(ScanImage::kLuma, level.scale,
                   {left - reach - kApron, top - reach - kApron, region.width + 2 * kApron,
                    region.height + 2 * kApron},
                   pixels_.data(), stride_);
    planes_.Compute(pixels_.data() + kApron * (stride_ + 1), stride_, region, program_.filters);

    PatchSums sums(windows.size(), margins != nullptr);
    for (const PatchStump& stump : program_.stumps) {
      const PatchTemplate& patch = program_.templates[stump.feature];
      if (sums.live_blocks() == 0 || pacer_.Stopped(sums.live_blocks() * patch.pairs.size())) break;
      response_.Compute(patch, planes_, reach, reach, windows.size(), sums.live());
      sums.Add(stump, response_);
    }

    std::vector<Hit> hits;
    for (int row = 0; row < windows.height; ++row) {
      for (int column = 0; column < windows.width; ++column) {
        const float sum = sums.sum(column, row);
        if (sum >= program_.pass_mark) hits.push_back({0, left + column, top + row, sum});
        if (margins != nullptr) *margins++ = sums.margin(column, row);
      }
    }
    return hits;
  }

 private:
  const PatchProgram& program_;
  Pacer& pacer_;
  const Size most_;
  const int stride_;
  AlignedBuffer<uint8_t> pixels_;
  PatchPlanes planes_;
  PatchResponse response_;
};

class PatchKernel : public Kernel {
 public:
  explicit PatchKernel(const Model& model) : program_(model) {}

  Size Capacity(int /*step*/) const override { return program_.capacity; }
  int ColumnGrain() const override { return kPatchBlock.width; }
  ScanImage::Needs Needs() const override { return {.octaves = true}; }
  std::unique_ptr<TileScanner> NewScanner(const ScanOptions& /*options*/,
                                          Pacer& pacer) const override {
    return std::make_unique<PatchScanner>(program_, pacer);
  }

 private:
  const PatchProgram program_;
};

}  // namespace

std::unique_ptr<Kernel> CompilePatchKernel(const Model& model) {
  return std::make_unique<PatchKernel>(model);
}

}  // namespace cascade
