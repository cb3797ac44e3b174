#include <algorithm>
#include <cmath>
#include <span>
#include <tuple>

#include "cascade/detect/sieve.h"

namespace cascade {
namespace {

// Beyond this a window's sum of squares does not fit a signed lane.
constexpr int64_t kMaxHaarArea = 33025;

// How many stages every window must pass before any branch.
size_t TrunkLength(const std::vector<Stage>& stages) {
  size_t trunk = stages.size();
  for (const Stage& stage : stages) {
    if (stage.parent) trunk = std::min<size_t>(trunk, *stage.parent + 1);
  }
  return trunk;
}

double BestLeaf(const Tree& tree) { return std::ranges::max(tree.leaves); }

// Units of the budget to a unit of leaf value.
double PenaltyScale(const Stage& stage) {
  double spare = -static_cast<double>(stage.PassMark());
  double magnitude = std::abs(spare) + 1e-30;
  for (const Tree& tree : stage.trees) {
    spare += BestLeaf(tree);
    for (const float leaf : tree.leaves) magnitude += std::abs(leaf);
  }
  return (kStageBudget - 1) / (std::max(spare, 0.0) + magnitude * 1e-9);
}

// Appends a split that says yes to the windows that go right, or left if `yes_is_left`.
bool CompileSplit(const ModelSpec& spec, const Node& node, bool yes_is_left, SieveCode& code) {
  if (const auto* haar = std::get_if<std::vector<HaarFeature>>(&spec.features)) {
    return CompileHaarSplit((*haar)[node.feature], node.threshold, yes_is_left, spec.window, code);
  }
  const LbpFeature& feature = std::get<std::vector<LbpFeature>>(spec.features)[node.feature];
  LbpSplit& split = code.lbp.emplace_back(feature, node, code.layout);
  if (!yes_is_left) {
    for (uint8_t& byte : split.subset) byte = ~byte;
  }
  return feature.cell.area() <= kMaxSievePixels;
}

bool CompileTree(const ModelSpec& spec, const Tree& tree, double scale, SieveCode& code) {
  const double best = BestLeaf(tree);
  const auto state = [&](int child) {
    if (child > 0) return Splat(kRootState - child);
    return Splat(std::min<double>((best - tree.leaves[-child]) * scale, kStageBudget));
  };
  const bool yes_is_left = tree.nodes.size() == 1 && tree.leaves[0] < tree.leaves[1];
  return std::ranges::all_of(tree.nodes, [&](const Node& node) {
    code.forks.push_back({state(yes_is_left ? node.left : node.right),
                          state(yes_is_left ? node.right : node.left),
                          static_cast<int32_t>(tree.nodes.size())});
    return CompileSplit(spec, node, yes_is_left, code);
  });
}

// Puts stumps of one form next to each other, so that the kernel's branches are predictable.
void SortStumps(const SieveCode::StageRange& stage, SieveCode& code) {
  if (code.haar.empty()) return;
  std::vector<std::pair<SieveHaarSplit, SieveCode::Fork>> stumps;
  for (int i = stage.begin; i < stage.first_tree; ++i)
    stumps.emplace_back(code.haar[i], code.forks[i]);
  std::ranges::stable_sort(stumps, {}, [](const auto& stump) {
    return std::tuple(stump.first.form, stump.first.added, stump.first.subtracted);
  });
  for (int i = stage.begin; const auto& stump : stumps) {
    std::tie(code.haar[i], code.forks[i]) = stump;
    ++i;
  }
}

// Packing a window costs a copy of all its corners; leaving it costs the loads of the next stage
// and of some after. The factor between the two is measured.
int SparseLimit(const SieveProgram& program, const SieveCode::StageRange& stage, bool packed) {
  const int loads = (stage.end - stage.begin) * (program.haar ? 8 : 16);
  const int corners =
      (program.window.width + 1) * (program.window.height + 1) * (program.tilted ? 2 : 1);
  return (packed ? 8 : 14) * loads / corners;
}

SieveCode CompileStages(const ModelSpec& spec, const SieveProgram& program,
                        const PlaneLayout& layout) {
  SieveCode code{.layout = layout};
  const auto size = [&] { return static_cast<int>(code.forks.size()); };
  for (const Stage& stage : std::span(spec.stages).first(TrunkLength(spec.stages))) {
    const double scale = PenaltyScale(stage);
    SieveCode::StageRange range{.begin = size()};
    for (const bool stumps : {true, false}) {
      range.first_tree = size();
      for (const Tree& tree : stage.trees) {
        if ((tree.nodes.size() == 1) != stumps) continue;
        if (!CompileTree(spec, tree, scale, code)) return code;
      }
    }
    range.end = size();
    range.sparse_limit = SparseLimit(program, range, layout.column_stride > 1);
    SortStumps(range, code);
    code.stages.push_back(range);
  }
  return code;
}

}  // namespace

std::optional<SieveProgram> SieveProgram::Compile(const Model& model) {
  const ModelSpec& spec = model.spec();
  const auto* haar = std::get_if<std::vector<HaarFeature>>(&spec.features);
  if (model.family() == FeatureFamily::kHog || (haar && spec.window.area() > kMaxHaarArea)) {
    return std::nullopt;
  }
  SieveProgram program{.window = spec.window,
                       .haar = haar != nullptr,
                       .tilted = haar && std::ranges::any_of(*haar, &HaarFeature::tilted)};
  const int planes = program.tilted ? 2 : 1;
  program.block = CompileStages(spec, program, PlaneLayout::ForBlock(spec.window, planes));
  if (program.block.stages.empty()) return std::nullopt;
  for (const int step : {1, 2}) {
    program.tiles[step - 1] =
        CompileStages(spec, program, PlaneLayout::ForTile(spec.window, step, planes));
  }
  return program;
}

SieveScratch::SieveScratch(const SieveProgram& program)
    : planes(std::max(program.tiles[0].layout.TileSize(program.window),
                      program.tiles[1].layout.TileSize(program.window))),
      block(program.block.layout.Offset(0, 0, program.window.height + 1)),
      deviations(program.haar ? TileCapacity(program.window, 1).area() : 0),
      column_sums(8 * program.tiles[0].layout.phase_stride),
      waiting(program.block.stages.size()) {}

}  // namespace cascade
