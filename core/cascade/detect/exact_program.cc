#include <algorithm>

#include "cascade/detect/exact.h"
#include "cascade/detect/kernel.h"
#include "cascade/detect/margin.h"
#include "cascade/features/hog.h"

namespace cascade {
namespace {

HaarSplit Compile(const HaarFeature& feature, const Node& node, const PlaneLayout& layout) {
  HaarSplit split{.threshold = node.threshold};
  for (size_t i = 0; i < feature.boxes.size(); ++i) {
    split.boxes[i] = layout.Offsets(feature.tilted ? 1 : 0, feature.boxes[i].box, feature.tilted);
    split.weights[i] = feature.boxes[i].weight;
  }
  return split;
}

LbpSplit Compile(const LbpFeature& feature, const Node& node, const PlaneLayout& layout) {
  return {feature, node, layout};
}

HogSplit Compile(const HogFeature& feature, const Node& node, const PlaneLayout& layout) {
  return {layout.Offsets(HogDirection(feature), HogCell(feature)),
          layout.Offsets(kHogDirections, HogBlock(feature)), node.threshold};
}

ExactProgram::Fork ForkOf(const Node& node, const Tree& tree) {
  const auto leaf = [&](int child) { return child <= 0 ? tree.leaves[-child] : 0; };
  return {std::max(node.left, 0), std::max(node.right, 0), leaf(node.left), leaf(node.right),
          static_cast<int32_t>(tree.nodes.size())};
}

}  // namespace

ExactProgram::ExactProgram(const Model& model, int step) : window(model.window()) {
  const ModelSpec& spec = model.spec();
  if (const auto* haar = std::get_if<std::vector<HaarFeature>>(&spec.features)) {
    tilted = std::ranges::any_of(*haar, &HaarFeature::tilted);
    planes = tilted ? 3 : 2;
  } else if (model.family() == FeatureFamily::kHog) {
    planes = kHogDirections + 1;
  }
  layout = PlaneLayout::ForTile(window, step, planes);

  const auto compile_stages = [&](const auto& features) {
    std::vector<decltype(Compile(features[0], {}, layout))> compiled;
    for (const Stage& stage : spec.stages) {
      const int index = static_cast<int>(stages.size());
      const int begin = static_cast<int>(forks.size());
      for (const Tree& tree : stage.trees) {
        for (const Node& node : tree.nodes) {
          compiled.push_back(Compile(features[node.feature], node, layout));
          forks.push_back(ForkOf(node, tree));
        }
      }
      const int parent = stage.parent.value_or(index - 1);
      (parent < 0 ? last_root : stages[parent].last_child) = index;
      stages.push_back(
          {.begin = begin,
           .end = static_cast<int>(forks.size()),
           .parent = parent,
           .pass_mark = stage.PassMark(),
           .margin_weight = MarginWeight(stage, spec.stages.size()),
           .rejected_margin = -Shortfall(std::min<size_t>(index + 1, spec.stages.size() - 1),
                                         spec.stages.size())});
    }
    splits = std::move(compiled);
  };
  VisitStaged(compile_stages, spec.features);
}

}  // namespace cascade
