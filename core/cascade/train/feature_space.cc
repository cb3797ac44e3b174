#include "cascade/train/feature_space.h"

#include <algorithm>
#include <array>
#include <bit>

namespace cascade {
namespace {

// A grid of cells. As a Haar feature, the whole grid has the weight -1 and the marked boxes, which
// are measured in cells, the weight that makes the sum over a flat picture 0.
struct Pattern {
  Size grid;
  HaarMode mode;
  std::array<Box, 2> marked;

  bool tilted() const { return mode == HaarMode::kAll; }
};

constexpr std::array<Pattern, 14> kPatterns = {{
    {{2, 1}, HaarMode::kBasic, {{{1, 0, 1, 1}}}},
    {{1, 2}, HaarMode::kBasic, {{{0, 1, 1, 1}}}},
    {{3, 1}, HaarMode::kBasic, {{{1, 0, 1, 1}}}},
    {{1, 3}, HaarMode::kBasic, {{{0, 1, 1, 1}}}},
    {{2, 2}, HaarMode::kBasic, {{{0, 0, 1, 1}, {1, 1, 1, 1}}}},
    {{4, 1}, HaarMode::kCore, {{{1, 0, 2, 1}}}},
    {{1, 4}, HaarMode::kCore, {{{0, 1, 1, 2}}}},
    {{3, 3}, HaarMode::kCore, {{{1, 1, 1, 1}}}},
    {{2, 1}, HaarMode::kAll, {{{0, 0, 1, 1}}}},
    {{1, 2}, HaarMode::kAll, {{{0, 0, 1, 1}}}},
    {{3, 1}, HaarMode::kAll, {{{1, 0, 1, 1}}}},
    {{1, 3}, HaarMode::kAll, {{{0, 1, 1, 1}}}},
    {{4, 1}, HaarMode::kAll, {{{1, 0, 2, 1}}}},
    {{1, 4}, HaarMode::kAll, {{{0, 1, 1, 2}}}},
}};
constexpr int kLbpPattern = 7;  // The grid of 3x3.

struct Placement {
  int pattern = 0;
  Box cell;  // The first.
};

constexpr int kFieldBits = 10;
static_assert(kMaxTrainWindowSide < 1 << kFieldBits);

FeatureId Pack(const Placement& feature) {
  const Box& cell = feature.cell;
  FeatureId id = feature.pattern;
  for (const int field : {cell.width, cell.height, cell.y, cell.x}) id = id << kFieldBits | field;
  return id;
}

Placement Unpack(FeatureId id) {
  const auto field = [&](int index) {
    return static_cast<int>(id >> (index * kFieldBits) & ((1 << kFieldBits) - 1));
  };
  return {field(4), {field(0), field(1), field(3), field(2)}};
}

// Where the first cell's corner may lie; empty if the pattern does not fit.
Box Positions(const Pattern& pattern, Size cell, Size window) {
  if (cell.empty()) return {};
  const int width = pattern.grid.width * cell.width;
  const int height = pattern.grid.height * cell.height;
  if (!pattern.tilted()) return {0, 0, window.width - width + 1, window.height - height + 1};
  return {height, 0, window.width - width - height + 1, window.height - width - height + 1};
}

// `cell` moved by so many pixels along the pattern's own axes.
Box Shifted(const Pattern& pattern, Box cell, int along_width, int along_height) {
  cell.x += pattern.tilted() ? along_width - along_height : along_width;
  cell.y += pattern.tilted() ? along_width + along_height : along_height;
  return cell;
}

}  // namespace

FeatureSpace::FeatureSpace(FeatureFamily family, HaarMode mode, Size window) : window_(window) {
  for (int index = 0; index < std::ssize(kPatterns); ++index) {
    const Pattern& pattern = kPatterns[index];
    if (family == FeatureFamily::kLbp ? index != kLbpPattern : pattern.mode > mode) continue;
    has_tilted_ |= pattern.tilted();
    for (int width = 1; width <= window.width; ++width) {
      for (int height = 1; height <= window.height; ++height) {
        const Box positions = Positions(pattern, {width, height}, window);
        if (positions.empty()) break;
        groups_.push_back({index, {width, height}, positions});
        size_ += positions.area();
      }
    }
  }
}

std::vector<FeatureId> FeatureSpace::Sample(size_t count, Random& random) const {
  count = std::min<uint64_t>(count, size_);
  std::vector<FeatureId> features;
  auto group = groups_.begin();
  uint64_t before_group = 0;
  for (size_t i = 0; i < count; ++i) {
    const uint64_t first = i * size_ / count;
    const uint64_t index = first + random.Below((i + 1) * size_ / count - first);
    while (index >= before_group + group->positions.area()) {
      before_group += (group++)->positions.area();
    }
    const Box& positions = group->positions;
    const int offset = static_cast<int>(index - before_group);
    features.push_back(
        Pack({group->pattern,
              {positions.x + offset % positions.width, positions.y + offset / positions.width,
               group->cell.width, group->cell.height}}));
  }
  return features;
}

std::vector<FeatureId> FeatureSpace::Neighbors(FeatureId feature) const {
  const Placement from = Unpack(feature);
  const Pattern& pattern = kPatterns[from.pattern];
  std::vector<FeatureId> neighbors;
  const auto add = [&](const Box& cell) {
    const Box positions = Positions(pattern, cell.size(), window_);
    if (!Intersection(positions, {cell.x, cell.y, 1, 1}).empty()) {
      neighbors.push_back(Pack({from.pattern, cell}));
    }
  };
  const auto [x, y, width, height] = from.cell;
  for (const int step : {-1, 1}) {
    add({x + step, y, width, height});
    add({x, y + step, width, height});
    // Any one of the grid's lines stays where it is.
    for (int line = 0; line <= pattern.grid.width; ++line) {
      add(Shifted(pattern, {x, y, width + step, height}, -line * step, 0));
    }
    for (int line = 0; line <= pattern.grid.height; ++line) {
      add(Shifted(pattern, {x, y, width, height + step}, 0, -line * step));
    }
  }
  return neighbors;
}

HaarFeature FeatureSpace::Haar(FeatureId feature) {
  const Placement placement = Unpack(feature);
  const Pattern& pattern = kPatterns[placement.pattern];
  const auto in_pixels = [&](const Box& cells) {
    const Box& cell = placement.cell;
    return Shifted(pattern, {cell.x, cell.y, cells.width * cell.width, cells.height * cell.height},
                   cells.x * cell.width, cells.y * cell.height);
  };
  const int64_t weight =
      pattern.grid.area() / (pattern.marked[0].area() + pattern.marked[1].area());
  HaarFeature haar{.tilted = pattern.tilted()};
  haar.boxes.reserve(3);
  haar.boxes.push_back({in_pixels({0, 0, pattern.grid.width, pattern.grid.height}), -1});
  for (const Box& cells : pattern.marked) {
    if (!cells.empty()) haar.boxes.push_back({in_pixels(cells), static_cast<float>(weight)});
  }
  return haar;
}

LbpFeature FeatureSpace::Lbp(FeatureId feature) { return {Unpack(feature).cell}; }

}  // namespace cascade
