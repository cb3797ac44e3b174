// A model with stages goes stump by stump over a tile, leaving out the blocks in which every window
// has fallen. One without them needs the whole map of each patch, and makes them all together.

#include <algorithm>
#include <optional>

#include "cascade/detect/kernel.h"
#include "cascade/detect/patch_sums.h"
#include "cascade/features/patch_maps.h"

namespace cascade {
namespace {

Box Grown(const Box& box, int by) {
  return {box.x - by, box.y - by, box.width + 2 * by, box.height + 2 * by};
}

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
    rejects = spec.stages.size() > 1;
    if (rejects) return;
    std::ranges::stable_sort(stumps, {}, &PatchStump::feature);
    for (const PatchStump& stump : stumps) sum_at_zero += stump.LeafAtZero();
  }

  // The filtered pixels that the windows with these top left corners depend on.
  Box Region(const Box& corners) const {
    return Grown(
        {corners.x, corners.y, corners.width + window.width, corners.height + window.height},
        reach);
  }

  Size window;
  Size capacity{std::max(288, CeilDiv(window.width, 16) * 16), std::max(288, window.height)};
  int reach = 0;
  std::bitset<kPatchFilters> filters;
  std::vector<PatchTemplate> templates;
  std::vector<PatchStump> stumps;
  float pass_mark = 0;
  bool rejects = false;
  // Without rejection the stumps are sorted by feature, and the sums start here.
  float sum_at_zero = 0;
};

class PatchScanner : public TileScanner {
 public:
  PatchScanner(const PatchProgram& program, Pacer& pacer)
      : program_(program),
        pacer_(pacer),
        most_(program.Region({0, 0, program.capacity.width, program.capacity.height}).size()),
        stride_(most_.width + 2 * PatchPlanes::kApron),
        pixels_(static_cast<size_t>(stride_) * (most_.height + 2 * PatchPlanes::kApron)),
        planes_(most_) {}

  std::vector<Hit> Scan(const ScanImage& image, const Level& level, const Box& windows,
                        float* margins) override {
    const Box corners{level.left + windows.x, level.top + windows.y, windows.width, windows.height};
    PatchSums sums(windows.size(), program_.sum_at_zero, margins != nullptr);
    if (program_.rejects) {
      AddInOrder(image, level, corners, sums);
    } else {
      AddAll(image, level, corners, sums);
    }

    std::vector<Hit> hits;
    for (int row = 0; row < windows.height; ++row) {
      for (int column = 0; column < windows.width; ++column) {
        const float sum = sums.sum(column, row);
        if (sum >= program_.pass_mark)
          hits.push_back({0, corners.x + column, corners.y + row, sum});
        if (margins != nullptr) *margins++ = sums.margin(column, row);
      }
    }
    return hits;
  }

 private:
  void Filter(const ScanImage& image, const Level& level, const Box& region) {
    constexpr int kApron = PatchPlanes::kApron;
    image.Resample(ScanImage::kLuma, level.scale, Grown(region, kApron), pixels_.data(), stride_);
    planes_.Compute(pixels_.data() + kApron * (stride_ + 1), stride_, region.size(),
                    program_.filters);
  }

  void AddInOrder(const ScanImage& image, const Level& level, const Box& corners, PatchSums& sums) {
    Filter(image, level, program_.Region(corners));
    if (!response_) response_.emplace(program_.capacity);
    for (const PatchStump& stump : program_.stumps) {
      const PatchTemplate& patch = program_.templates[stump.feature];
      if (sums.live().empty() || pacer_.Stopped(sums.live().size() * patch.pairs.size())) break;
      response_->Compute(patch, planes_, program_.reach, program_.reach, corners.size(),
                         sums.live());
      sums.Add(stump, *response_);
    }
  }

  void AddAll(const ScanImage& image, const Level& level, const Box& corners, PatchSums& sums) {
    const Box whole{0, 0, level.size.width, level.size.height};
    const Box region = Intersection(program_.Region(corners), Grown(whole, kMaxPatchSide / 2));
    if (region.empty()) return;
    Filter(image, level, region);
    const auto in_planes = [&](const Box& box) {
      return Box{box.x - region.x, box.y - region.y, box.width, box.height};
    };
    ComputePatchMaps(program_.templates, planes_, in_planes(whole), in_planes(corners),
                     [&](const PatchRows& rows) {
                       const auto stumps = std::ranges::equal_range(
                           program_.stumps, static_cast<int>(rows.patch), {}, &PatchStump::feature);
                       for (const PatchStump& stump : stumps) sums.Add(stump, rows);
                       return !pacer_.Stopped((4 + std::ssize(stumps)) * rows.windows.width);
                     });
  }

  const PatchProgram& program_;
  Pacer& pacer_;
  const Size most_;
  const int stride_;
  AlignedBuffer<uint8_t> pixels_;
  PatchPlanes planes_;
  std::optional<PatchResponse> response_;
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
