#include <algorithm>
#include <cmath>

#include "cascade/detect/channel_program.h"
#include "cascade/features/channels.h"

namespace cascade {
namespace {

uint32_t FourTimes(int value) { return static_cast<uint8_t>(value) * 0x01010101U; }

// Writes one tree as a full one.
class TreeFiller {
 public:
  TreeFiller(const std::vector<ChannelFeature>& features, const Tree& tree, ChannelProgram& program)
      : features_(features), tree_(tree), program_(program), inner_((1 << program.depth) - 1) {
    program.splits.resize(program.splits.size() + inner_);
    program.leaves.resize(program.leaves.size() + inner_ + 1);
    FillNode(0, tree.nodes[0]);
  }

 private:
  void Fill(int slot, int child) {
    if (child > 0) return FillNode(slot, tree_.nodes[child]);
    if (slot >= inner_) {
      const auto leaf = static_cast<int>(std::lround(tree_.leaves[-child] / program_.leaf_unit));
      program_.leaves.end()[slot - 2 * inner_ - 1] = FourTimes(leaf);
      return;
    }
    for (const int below : {1, 2}) Fill(2 * slot + below, child);
  }

  void FillNode(int slot, const Node& node) {
    const auto& [channel, cell, minus] = features_[node.feature];
    const auto offset = [&](int plane, Cell at) {
      return ChannelPlanes::Offset(program_.cells.width, plane, at);
    };
    const float least_right = std::ceil(node.threshold) - (minus ? 0 : 128);
    const int limit = static_cast<int>(std::clamp(least_right, -128.F, 128.F)) - 1;
    program_.splits.end()[slot - inner_] = {
        offset(channel, cell), minus ? offset(channel, *minus) : offset(ChannelPlanes::kZeros, {}),
        FourTimes(limit)};
    // No byte is below a limit of -129: then both sides lead right.
    Fill(2 * slot + 1, limit < -128 ? node.right : node.left);
    Fill(2 * slot + 2, node.right);
  }

  const std::vector<ChannelFeature>& features_;
  const Tree& tree_;
  ChannelProgram& program_;
  const int inner_;
};

class ChannelScanner : public TileScanner {
 public:
  ChannelScanner(const ChannelProgram& program, Pacer& pacer)
      : program_(program),
        pacer_(pacer),
        stride_((CeilDiv(kCellSide * program.cells.width + 2 * kChannelApron, 64) | 1) * 64),
        pixels_(static_cast<size_t>(stride_) *
                (kCellSide * program.cells.height + 2 * kChannelApron)),
        planes_(program.cells) {}

  std::vector<Hit> Scan(const ScanImage& image, const Level& level, const Box& windows,
                        float* margins) override {
    const Size cells{windows.width + program_.window.width - 1,
                     windows.height + program_.window.height - 1};
    const int left = level.left + kCellSide * windows.x;
    const int top = level.top + kCellSide * windows.y;
    image.Resample(
        ScanImage::kLuma, level.scale,
        {left - kChannelApron, top - kChannelApron, kCellSide * cells.width + 2 * kChannelApron,
         kCellSide * cells.height + 2 * kChannelApron},
        pixels_.data(), stride_);
    planes_.Compute(pixels_.data() + kChannelApron * (stride_ + 1), stride_, cells);
    if (program_.colour) {
      for (const auto plane : {ScanImage::kCr, ScanImage::kCb}) {
        image.Resample(plane, kCellSide * level.scale,
                       {left / kCellSide, top / kCellSide, cells.width, cells.height},
                       planes_.chroma(plane - ScanImage::kCr), planes_.row_stride());
      }
      planes_.FinishChroma(cells);
    }
    pacer_.Stopped(cells.area());

    std::vector<Hit> hits =
        RunChannelTrees(program_, planes_.origin(), windows.size(), margins, pacer_);
    for (Hit& hit : hits) {
      hit.x = left + kCellSide * hit.x;
      hit.y = top + kCellSide * hit.y;
    }
    return hits;
  }

 private:
  const ChannelProgram& program_;
  Pacer& pacer_;
  const int stride_;
  AlignedBuffer<uint8_t> pixels_;
  ChannelPlanes planes_;
};

class ChannelKernel : public Kernel {
 public:
  explicit ChannelKernel(const Model& model) : program_(model) {}

  Size Capacity(int /*step*/) const override { return program_.capacity; }
  int ColumnGrain() const override { return 64; }
  ScanImage::Needs Needs() const override { return {.octaves = true, .colour = program_.colour}; }
  std::unique_ptr<TileScanner> NewScanner(const ScanOptions& /*options*/,
                                          Pacer& pacer) const override {
    return std::make_unique<ChannelScanner>(program_, pacer);
  }

 private:
  const ChannelProgram program_;
};

}  // namespace

ChannelProgram::ChannelProgram(const Model& model)
    : window{model.window().width / kCellSide, model.window().height / kCellSide},
      capacity{std::max(320, CeilDiv(window.width, 64) * 64), std::max(192, window.height)},
      cells{capacity.width + window.width - 1, capacity.height + window.height - 1} {
  const ModelSpec& spec = model.spec();
  const auto& features = std::get<std::vector<ChannelFeature>>(spec.features);
  colour =
      std::ranges::any_of(features, [](const auto& it) { return it.channel >= kChromaChannel; });
  float largest = 1e-20F;
  for (const Stage& stage : spec.stages) {
    for (const Tree& tree : stage.trees) {
      depth = std::max(depth, Depth(tree));
      for (const float leaf : tree.leaves) largest = std::max(largest, std::abs(leaf));
    }
  }
  leaf_unit = largest / 127;
  for (const Stage& stage : spec.stages) {
    for (const Tree& tree : stage.trees) [[maybe_unused]]
      const TreeFiller filled(features, tree, *this);
    const double mark = std::ceil(static_cast<double>(stage.PassMark()) / leaf_unit);
    stages.push_back({static_cast<int>(stage.trees.size()),
                      static_cast<int16_t>(std::clamp<double>(mark, INT16_MIN, INT16_MAX)),
                      RejectedMargin(spec.stages, stages.size())});
  }
}

std::unique_ptr<Kernel> CompileChannelKernel(const Model& model) {
  return std::make_unique<ChannelKernel>(model);
}

}  // namespace cascade
