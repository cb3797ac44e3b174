#include "tests/core/detect/random_models.h"

#include <algorithm>
#include <cmath>

#include <gtest/gtest.h>

#include "cascade/detect/instruction_sets.h"
#include "tests/support/status.h"

namespace cascade::test {
namespace {

float Real(Rng& random, float low, float high) {
  return std::uniform_real_distribution(low, high)(random);
}

// A cell of which `across` by `down` copies fit the window; as often small as large.
Box RandomCell(Rng& random, Size window, int across, int down) {
  const auto side = [&](int room) { return Between(random, 1, Between(random, 1, room)); };
  const int width = side(window.width / across);
  const int height = side(window.height / down);
  return {Between(random, 0, window.width - across * width),
          Between(random, 0, window.height - down * height), width, height};
}

// The same, turned by 45 degrees. Empty if it cannot fit.
Box RandomTiltedCell(Rng& random, Size window, int across) {
  const int room = std::min(window.width, window.height);
  if (room <= across) return {};
  const int width = Between(random, 1, (room - 1) / across);
  const int height = Between(random, 1, room - across * width);
  return {Between(random, height, window.width - across * width),
          Between(random, 0, window.height - across * width - height), width, height};
}

HaarFeature RandomHaarFeature(Rng& random, Size window, bool may_tilt) {
  const bool tilted = may_tilt && Between(random, 0, 2) == 0;
  const auto cell = [&](int across) {
    return tilted ? RandomTiltedCell(random, window, across)
                  : RandomCell(random, window, across, 1);
  };
  HaarFeature feature{.tilted = tilted};
  const int parts = Between(random, 2, 3);
  if (const auto [x, y, w, h] = cell(parts); w > 0 && Between(random, 0, 3) > 0) {
    const int shift = w * Between(random, 0, parts - 1);
    feature.boxes = {{{x, y, parts * w, h}, -1},
                     {{x + shift, y + (tilted ? shift : 0), w, h}, static_cast<float>(parts)}};
    return feature;
  }
  const bool whole = Between(random, 0, 1) == 0;
  for (int count = Between(random, 1, 3); count > 0; --count) {
    const float weight = whole ? Between(random, 1, 2) : Real(random, 0.1F, 3);
    feature.boxes.push_back({cell(1), Between(random, 0, 1) == 0 ? weight : -weight});
  }
  return feature;
}

// Adds a feature to the model, and returns a split on it.
Node RandomSplit(Rng& random, bool may_tilt, ModelSpec& spec) {
  Node node{.feature =
                std::visit([](auto& all) { return static_cast<int>(all.size()); }, spec.features)};
  if (auto* haar = std::get_if<std::vector<HaarFeature>>(&spec.features)) {
    haar->push_back(RandomHaarFeature(random, spec.window, may_tilt));
    if (Between(random, 0, 7) > 0) {
      node.threshold = Real(random, -1, 1) * std::pow(10.F, Real(random, -4, 0.3F));
    }
  } else if (auto* lbp = std::get_if<std::vector<LbpFeature>>(&spec.features)) {
    lbp->push_back({RandomCell(random, spec.window, 3, 3)});
    for (uint32_t& word : node.subset) word = random();
  } else {
    std::get<std::vector<HogFeature>>(spec.features)
        .push_back({RandomCell(random, spec.window, 2, 2), Between(random, 0, 35)});
    node.threshold = Real(random, 0, 0.05F);
  }
  return node;
}

Tree RandomTree(Rng& random, int nodes, bool may_tilt, ModelSpec& spec) {
  Tree tree;
  tree.nodes.resize(nodes);
  std::vector<int*> open;
  for (int index = 0; index < nodes; ++index) {
    Node& node = tree.nodes[index] = RandomSplit(random, may_tilt, spec);
    if (index > 0) {
      std::ranges::shuffle(open, random);
      *open.back() = index;
      open.pop_back();
    }
    open.insert(open.end(), {&node.left, &node.right});
  }
  const bool quarters = Between(random, 0, 1) == 0;
  for (int* child : open) {
    *child = -static_cast<int>(tree.leaves.size());
    tree.leaves.push_back(quarters ? Between(random, -4, 4) / 4.F : Real(random, -1, 1));
  }
  return tree;
}

}  // namespace

Image RandomImage(Rng& random, Size size) {
  Image image(size);
  const auto paint = [&](const Box& box, int base, int slope, int noise) {
    for (int y = box.y; y < box.bottom(); ++y) {
      for (int x = box.x; x < box.right(); ++x) {
        const int grey =
            base + slope * (x - box.x + y - box.y) / 4 + Between(random, -noise, noise);
        image.row(y)[x] = std::clamp(grey, 0, 255);
      }
    }
  };
  paint({0, 0, size.width, size.height}, 128, 0, 60);
  for (int count = 12 + size.area() / 1500; count > 0; --count) {
    const Box box = RandomCell(random, size, 1, 1);
    if (Between(random, 0, 2) == 0) {
      paint(box, 255 * Between(random, 0, 1), 0, 0);
    } else {
      paint(box, Between(random, 0, 255), Between(random, -6, 6), Between(random, 0, 40));
    }
  }
  return image;
}

Model RandomModel(Rng& random, const ModelShape& shape) {
  ModelSpec spec{.window = shape.window};
  if (shape.family == FeatureFamily::kLbp) spec.features = std::vector<LbpFeature>();
  if (shape.family == FeatureFamily::kHog) spec.features = std::vector<HogFeature>();
  const bool may_tilt = Between(random, 0, 1) == 0;
  for (int index = 0; index < shape.stages; ++index) {
    Stage stage;
    double typical = 0;
    for (int count = Between(random, 1, 3 + 4 * index); count > 0; --count) {
      const Tree& tree = stage.trees.emplace_back(
          RandomTree(random, Between(random, 1, shape.max_tree_nodes), may_tilt, spec));
      for (const float leaf : tree.leaves) typical += leaf / tree.leaves.size();
    }
    // With the 1e-5 added, the pass mark is a quarter that sums can meet exactly.
    stage.threshold =
        static_cast<float>(std::floor(4 * typical) / 4 + 1e-5 * Between(random, 0, 1));
    if (shape.branches && Between(random, 0, 2) == 0) stage.parent = Between(random, -1, index - 1);
    spec.stages.push_back(std::move(stage));
  }
  return Must(Model::Create(std::move(spec)));
}

void OnEveryInstructionSet(const std::function<void()>& test) {
  for (const std::string& name : InstructionSets()) {
    SCOPED_TRACE(name);
    Must(UseInstructionSet(name));
    test();
  }
  Must(UseInstructionSet(InstructionSets()[0]));
}

}  // namespace cascade::test
