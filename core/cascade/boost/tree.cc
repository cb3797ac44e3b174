#include "cascade/boost/tree.h"

#include <optional>
#include <utility>

namespace cascade {
namespace {

// Below the root, fewer samples than this are not split.
constexpr size_t kMinSamplesToSplit = 10;

struct Grower {
  const FeaturePool& pool;
  std::vector<FeatureId> candidates;
  Criterion criterion;
  const SearchOptions& search;
  Random& random;
  Partition tree;

  // Returns the child number of the subtree.
  int Grow(WeightedSamples samples, int depth_left) {
    std::optional<FeatureSplit> found;
    if (depth_left > 0 && (tree.nodes.empty() || samples.size() >= kMinSamplesToSplit)) {
      found = FindSplit(pool, candidates, samples, criterion, search, random);
    }
    if (!found) {
      tree.leaves.push_back(std::move(samples));
      return 1 - static_cast<int>(tree.leaves.size());
    }

    std::vector<uint8_t> scratch;
    const uint8_t* bins = pool.Bins(found->feature, scratch);
    const auto side = [&](const std::bitset<kBins>& members) {
      return samples.Where([&](uint32_t index, Moments) { return members[bins[index]]; });
    };
    const int node = static_cast<int>(tree.nodes.size());
    tree.nodes.push_back({found->feature, found->split.left_bins});
    const int left_child = Grow(side(found->split.left_bins), depth_left - 1);
    const int right_child = Grow(side(~found->split.left_bins), depth_left - 1);
    tree.nodes[node].left = left_child;
    tree.nodes[node].right = right_child;
    return node;
  }
};

}  // namespace

Partition GrowTree(FeaturePool& pool, WeightedSamples samples, int max_depth, Criterion criterion,
                   const SearchOptions& search, Random& random) {
  Grower grower{pool, pool.Draw(), criterion, search, random};
  grower.Grow(std::move(samples), max_depth);
  return std::move(grower.tree);
}

}  // namespace cascade
