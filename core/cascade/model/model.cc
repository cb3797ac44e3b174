#include "cascade/model/model.h"

#include <algorithm>
#include <cmath>
#include <locale>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"

namespace cascade {
namespace {

// Keeps sums and products of a model's numbers finite.
constexpr float kMaxMagnitude = 1e20F;

template <class... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

template <class... Parts>
absl::Status Within(const absl::Status& status, const Parts&... place) {
  return status.ok() ? status : Invalid(place..., ": ", status.message());
}

absl::Status CheckNumber(float value, const char* name) {
  if (std::abs(value) <= kMaxMagnitude) return absl::OkStatus();
  return Invalid(name, " ", value, " is not a number between -1e20 and 1e20");
}

// `cells` copies of the box stand side by side, each way.
absl::Status CheckBox(const Box& box, int64_t cells, bool tilted, Size window) {
  const int64_t width = box.width * cells;
  const int64_t height = box.height * cells;
  if (!box.empty() && box.x - (tilted ? height : 0) >= 0 && box.x + width <= window.width &&
      box.y >= 0 && box.y + height + (tilted ? width : 0) <= window.height) {
    return absl::OkStatus();
  }
  return Invalid("the rectangle ", box.x, " ", box.y, " ", box.width, " ", box.height,
                 box.empty() ? " is empty in" : " reaches outside", " the ", window.width, "x",
                 window.height, " window");
}

absl::Status CheckFeature(const HaarFeature& feature, Size window) {
  if (feature.boxes.empty() || feature.boxes.size() > 3) {
    return Invalid("it has ", feature.boxes.size(), " rectangles, but must have 1 to 3");
  }
  for (const auto& [box, weight] : feature.boxes) {
    CASCADE_RETURN_IF_ERROR(CheckBox(box, 1, feature.tilted, window));
    CASCADE_RETURN_IF_ERROR(CheckNumber(weight, "the weight"));
  }
  return absl::OkStatus();
}

absl::Status CheckFeature(const LbpFeature& feature, Size window) {
  return CheckBox(feature.cell, 3, false, window);
}

absl::Status CheckFeature(const HogFeature& feature, Size window) {
  if (feature.component < 0 || feature.component >= 4 * kHogDirections) {
    return Invalid("the component ", feature.component, " is not from 0 to 35");
  }
  return CheckBox(feature.cell, 2, false, window);
}

absl::Status CheckFeature(const PatchFeature& feature, Size window) {
  const auto [x, y, side, height] = feature.box;
  if (side < 3 || side > kMaxPatchSide || side % 2 == 0 || height != side ||
      std::ssize(feature.pixels) != side * side) {
    return Invalid("a patch must be a square of pixels with an odd side from 3 to ", kMaxPatchSide);
  }
  if (feature.blur < 0 || feature.blur > kMaxPatchBlur ||
      static_cast<unsigned>(feature.filter) >= kPatchFilters) {
    return Invalid("the filter must be from 0 to 3 and the blur from 0 to ", kMaxPatchBlur);
  }
  int64_t sum = 0;
  int64_t squares = 0;
  for (const int pixel : feature.pixels) {
    sum += pixel;
    squares += pixel * pixel;
  }
  if (sum != 0 || squares == 0 || squares > kMaxPatchNorm * kMaxPatchNorm) {
    return Invalid("a patch's pixels must sum to 0 and have a norm from 1 to ", kMaxPatchNorm);
  }
  return CheckBox(
      {std::min(x, kMaxWindowSide) + side / 2, std::min(y, kMaxWindowSide) + side / 2, 1, 1}, 1,
      false, window);
}

absl::Status CheckFeature(const ChannelFeature& feature, Size window) {
  if (feature.channel < 0 || feature.channel >= kChannels) {
    return Invalid("the channel ", feature.channel, " is not from 0 to ", kChannels - 1);
  }
  const Size cells{window.width / kCellSide, window.height / kCellSide};
  for (const Cell cell : {feature.cell, feature.minus.value_or(feature.cell)}) {
    CASCADE_RETURN_IF_ERROR(CheckBox({cell.x, cell.y, 1, 1}, 1, false, cells));
  }
  return absl::OkStatus();
}

absl::Status CheckTree(const Tree& tree, size_t features) {
  const auto nodes = std::ssize(tree.nodes);
  if (nodes == 0 || nodes > kMaxTreeNodes) {
    return Invalid("it has ", nodes, " splits, but must have 1 to ", kMaxTreeNodes);
  }
  if (std::ssize(tree.leaves) != nodes + 1) {
    return Invalid("it has ", tree.leaves.size(), " leaf values, but needs ", nodes + 1);
  }
  for (const float leaf : tree.leaves) CASCADE_RETURN_IF_ERROR(CheckNumber(leaf, "the leaf value"));

  for (int index = 0; index < nodes; ++index) {
    for (const int child : {tree.nodes[index].left, tree.nodes[index].right}) {
      if (child > 0 && child <= index) {
        return Invalid("node ", index, " leads back to node ", child, ": the tree has a cycle");
      }
    }
  }
  std::vector<bool> reached(2 * nodes + 1);  // Leaves, then nodes.
  for (int index = 0; index < nodes; ++index) {
    const Node& node = tree.nodes[index];
    if (node.feature < 0 || std::cmp_greater_equal(node.feature, features)) {
      return Invalid("feature index ", node.feature, " is out of range: the model has ", features,
                     features == 1 ? " feature" : " features");
    }
    CASCADE_RETURN_IF_ERROR(CheckNumber(node.threshold, "the threshold"));
    for (const int child : {node.left, node.right}) {
      if (child < -nodes || child >= nodes || reached[child + nodes]) {
        return Invalid("the child ", child, " of node ", index, " is missing or used twice");
      }
      reached[child + nodes] = true;
    }
  }
  return absl::OkStatus();
}

absl::Status CheckStages(const std::vector<Stage>& stages, size_t features) {
  if (stages.size() > kMaxStages) {
    return Invalid("the model has ", stages.size(), " stages; the limit is ", kMaxStages);
  }
  size_t nodes = 0;
  for (int index = 0; index < std::ssize(stages); ++index) {
    const Stage& stage = stages[index];
    if (stage.trees.empty()) return Invalid("stage ", index, " has no weak classifiers");
    if (stage.parent && (*stage.parent < -1 || *stage.parent >= index)) {
      return Invalid("stage ", index, ": its parent ", *stage.parent, " is not an earlier stage");
    }
    CASCADE_RETURN_IF_ERROR(Within(CheckNumber(stage.threshold, "the threshold"), "stage ", index));
    for (size_t t = 0; t < stage.trees.size(); ++t) {
      CASCADE_RETURN_IF_ERROR(
          Within(CheckTree(stage.trees[t], features), "stage ", index, ", tree ", t));
      nodes += stage.trees[t].nodes.size();
    }
  }
  if (std::max(nodes, features) > kMaxModelNodes) {
    return Invalid("the model has ", nodes, " splits and ", features,
                   " features; the limit for each is ", kMaxModelNodes);
  }
  return absl::OkStatus();
}

absl::Status CheckSoftCascade(const ModelSpec& spec, FeatureFamily family) {
  if (spec.scan.has_value() != IsSoft(family)) {
    return Invalid("patch and channel models, and no others, have scan settings");
  }
  if (!spec.scan) return absl::OkStatus();
  const auto& [object, factor, min_scale, max_scale, overhang, taps] = *spec.scan;
  const auto [width, height] = spec.window;
  if (object.empty() || Intersection(object, {-width, -height, 3 * width, 3 * height}) != object ||
      !(factor >= 1.01F && factor <= 2 && min_scale >= kMinScale && min_scale <= 1e4F) ||
      !(max_scale == 0 || (max_scale >= min_scale && max_scale <= 1e4F)) ||
      !(overhang >= 0 && overhang <= 0.5F) || taps < 0 || taps > 255) {
    return Invalid("the scan settings are out of range");
  }
  const int max_depth = family == FeatureFamily::kPatches ? 1 : kMaxChannelTreeDepth;
  for (const Stage& stage : spec.stages) {
    if (stage.parent) return Invalid("the stages of a soft cascade cannot branch");
    for (const Tree& tree : stage.trees) {
      if (Depth(tree) > max_depth)
        return Invalid("a tree is more than ", max_depth, " splits deep");
    }
  }
  return absl::OkStatus();
}

bool IsOneLineOfUtf8(const std::string& text) {
  const std::u8string bytes(text.begin(), text.end());
  std::mbstate_t state{};
  const int valid = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale())
                        .length(state, bytes.data(), bytes.data() + bytes.size(), bytes.size());
  return valid == std::ssize(text) && std::ranges::none_of(text, absl::ascii_iscntrl);
}

// One spelling for one meaning. OpenCV takes a stump's first leaf as its left, whatever it says.
void Normalise(std::vector<Stage>& stages) {
  for (int index = 0; index < std::ssize(stages); ++index) {
    if (stages[index].parent == index - 1) stages[index].parent.reset();
    for (Tree& tree : stages[index].trees) {
      if (tree.nodes.size() == 1 && tree.nodes[0].left != 0) {
        std::swap(tree.nodes[0].left, tree.nodes[0].right);
        std::swap(tree.leaves[0], tree.leaves[1]);
      }
    }
  }
}

}  // namespace

int Depth(const Tree& tree) {
  std::vector<int> depths(tree.nodes.size(), 1);
  for (size_t index = 0; index < depths.size(); ++index) {
    for (const int child : {tree.nodes[index].left, tree.nodes[index].right}) {
      if (child > 0) depths[child] = depths[index] + 1;
    }
  }
  return std::ranges::max(depths);
}

absl::StatusOr<Model> Model::Create(ModelSpec spec) {
  const Size window = spec.window;
  if (std::min(window.width, window.height) < kMinWindowSide ||
      std::max(window.width, window.height) > kMaxWindowSide) {
    return Invalid("the window is ", window.width, "x", window.height, ", but each side must be ",
                   kMinWindowSide, " to ", kMaxWindowSide, " pixels");
  }
  const auto check_parts = [&](const auto& features) {
    for (size_t i = 0; i < features.size(); ++i) {
      CASCADE_RETURN_IF_ERROR(Within(CheckFeature(features[i], window), "feature ", i));
    }
    return CheckStages(spec.stages, features.size());
  };
  CASCADE_RETURN_IF_ERROR(std::visit(check_parts, spec.features));
  if (spec.label.size() > kMaxLabelBytes || !IsOneLineOfUtf8(spec.label)) {
    return Invalid("the label must be one line of UTF-8, of at most ", kMaxLabelBytes, " bytes");
  }
  CASCADE_RETURN_IF_ERROR(CheckNumber(spec.min_score.value_or(0), "the default threshold"));
  Normalise(spec.stages);
  CASCADE_RETURN_IF_ERROR(
      CheckSoftCascade(spec, static_cast<FeatureFamily>(spec.features.index())));
  return Model(std::make_shared<const ModelSpec>(std::move(spec)));
}

}  // namespace cascade
