#include "cascade/model/model.h"

#include <cmath>
#include <functional>

#include <gmock/gmock.h>

#include "tests/support/status.h"

namespace cascade {
namespace {

using test::IsInvalid;

// A valid model with a tree of two splits, after `change`.
absl::StatusOr<Model> Changed(const std::function<void(ModelSpec&, Tree&)>& change) {
  ModelSpec spec{.window = {12, 10}, .features = std::vector<HaarFeature>{{{{{2, 2, 4, 4}, 1}}}}};
  spec.stages = {{.trees = {{{{.left = 1, .right = 0}, {.left = -1, .right = -2}}, {1, 2, 3}}}}};
  change(spec, spec.stages[0].trees[0]);
  return Model::Create(spec);
}

absl::StatusOr<Model> With(const Features& features) {
  return Changed([&](ModelSpec& spec, Tree&) { spec.features = features; });
}

TEST(Model, FeaturesMayTouchTheWindowsEdgeButNotCrossIt) {
  const auto haar = [](Box box, bool tilted) {
    return std::vector<HaarFeature>{{{{box, 1}}, tilted}};
  };
  for (const Features& inside :
       {Features(haar({0, 0, 12, 10}, false)), Features(haar({4, 0, 6, 4}, true)),
        Features(std::vector<LbpFeature>{{{0, 1, 4, 3}}}),
        Features(std::vector<HogFeature>{{{0, 0, 6, 5}, 35}})}) {
    EXPECT_EQ(With(inside).status(), absl::OkStatus());
  }
  for (const Features& outside :
       {Features(haar({1, 0, 12, 10}, false)), Features(haar({0, -1, 2, 2}, false)),
        Features(haar({INT32_MAX, 0, INT32_MAX, 1}, false)), Features(haar({3, 0, 6, 4}, true)),
        Features(haar({4, 1, 6, 4}, true)), Features(std::vector<LbpFeature>{{{0, 2, 4, 3}}}),
        Features(std::vector<HogFeature>{{{1, 0, 6, 5}, 0}})}) {
    EXPECT_THAT(With(outside), IsInvalid("reaches outside the 12x10 window"));
  }
  EXPECT_THAT(With(haar({1, 1, 0, 2}, false)),
              IsInvalid("feature 0: the rectangle 1 1 0 2 is empty"));
  EXPECT_THAT(With(std::vector<HogFeature>{{{0, 0, 2, 2}, 36}}), IsInvalid("component 36"));
}

TEST(Model, NamesWhatIsWrongWithATree) {
  EXPECT_THAT(Changed([](auto&, Tree& tree) { tree.nodes[1].feature = 1; }),
              IsInvalid("stage 0, tree 0: feature index 1 is out of range"));
  EXPECT_THAT(Changed([](auto&, Tree& tree) { tree.nodes[1].left = 1; }), IsInvalid("cycle"));
  EXPECT_THAT(Changed([](auto&, Tree& tree) { tree.nodes[1].left = -3; }), IsInvalid("child -3"));
  EXPECT_THAT(Changed([](auto&, Tree& tree) { tree.nodes[1].left = -2; }), IsInvalid("used twice"));
  EXPECT_THAT(Changed([](auto&, Tree& tree) { tree.leaves.pop_back(); }), IsInvalid("needs 3"));
  EXPECT_THAT(Changed([](auto&, Tree& tree) { tree.leaves[0] = std::nanf(""); }),
              IsInvalid("not a number"));
}

TEST(Model, ObeysItsLimits) {
  EXPECT_THAT(Changed([](ModelSpec& spec, Tree&) { spec.window.width = kMaxWindowSide + 1; }),
              IsInvalid("each side must be"));
  EXPECT_THAT(
      Changed([](ModelSpec& spec, Tree&) { spec.stages.resize(kMaxStages + 1, spec.stages[0]); }),
      IsInvalid("1001 stages"));
  EXPECT_THAT(Changed([](ModelSpec& spec, Tree&) { spec.stages[0].parent = 0; }),
              IsInvalid("not an earlier stage"));
  for (const std::string& label :
       {std::string("caf\xe9"), std::string("a\nb"), std::string(kMaxLabelBytes + 1, 'a')}) {
    EXPECT_THAT(Changed([&](ModelSpec& spec, Tree&) { spec.label = label; }), IsInvalid("label"));
  }
}

TEST(Model, PutsAStumpsLeftLeafFirstAsOpenCvExpects) {
  const Model model =
      test::Must(Changed([](auto&, Tree& tree) { tree = {{{.left = -1, .right = 0}}, {5, 7}}; }));
  EXPECT_EQ(model.spec().stages[0].trees[0], (Tree{{{.left = 0, .right = -1}}, {7, 5}}));
}

}  // namespace
}  // namespace cascade
