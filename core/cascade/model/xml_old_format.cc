// The format of OpenCV 1's haartraining: features stand inside the nodes, and stages may branch.

#include <algorithm>
#include <utility>

#include "cascade/model/xml_fields.h"

namespace cascade::xml {
namespace {

// A child is a leaf's value or a node's number.
int ReadChild(pugi::xml_node node, const char* leaf_name, const char* node_name, Tree& tree) {
  if (node.child(node_name)) {
    const int child = IntField(node, node_name);
    if (child <= 0) Fail(node, "a node leads back to the root: the tree has a cycle");
    return child;
  }
  tree.leaves.push_back(FloatField(node, leaf_name));
  return 1 - static_cast<int>(tree.leaves.size());
}

Tree ReadTree(pugi::xml_node element, std::vector<HaarFeature>& features) {
  Tree tree;
  for (const pugi::xml_node node : element.children("_")) {
    tree.nodes.push_back({.feature = static_cast<int>(features.size()),
                          .threshold = FloatField(node, "threshold"),
                          .left = ReadChild(node, "left_val", "left_node", tree),
                          .right = ReadChild(node, "right_val", "right_node", tree)});
    features.push_back(ReadHaarFeature(Child(node, "feature")));
  }
  return tree;
}

}  // namespace

ModelSpec ReadOldFormat(pugi::xml_node cascade) {
  const pugi::xml_node size = Child(cascade, "size");
  const std::vector<double> sides = Numbers(size, 2);
  ModelSpec spec{.window = {Whole(sides[0], size), Whole(sides[1], size)}};

  // Stages branch only where one names a sibling. Without any they are a chain, whatever <parent>
  // says: converters that write it carelessly never noticed, because OpenCV does not read it.
  const auto stages = Child(cascade, "stages").children("_");
  const bool branches = std::any_of(stages.begin(), stages.end(), [](pugi::xml_node stage) {
    return stage.child("next") && IntField(stage, "next") >= 0;
  });

  std::vector<HaarFeature> features;
  for (const pugi::xml_node element : stages) {
    Stage& stage = spec.stages.emplace_back();
    stage.threshold = FloatField(element, "stage_threshold");
    if (branches) stage.parent = IntField(element, "parent");
    for (const pugi::xml_node tree : Child(element, "trees").children("_")) {
      stage.trees.push_back(ReadTree(tree, features));
    }
  }
  spec.features = std::move(features);
  return spec;
}

}  // namespace cascade::xml
