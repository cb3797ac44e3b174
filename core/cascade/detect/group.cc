#include "cascade/detect/group.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include <absl/container/flat_hash_map.h>

namespace cascade {
namespace {

constexpr double kTolerance = 0.2;

// Two windows are similar if each edge of one is within this many pixels of the other's.
int Reach(Size a, Size b) {
  return static_cast<int>(kTolerance * (std::min(a.width, b.width) + std::min(a.height, b.height)) *
                          0.5);
}

// Where the corner of a window of size `b` can be for it to be similar to one of size `a` whose
// corner is in `corners`. Empty if the sizes differ too much.
Box SimilarCorners(const Box& corners, Size a, Size b) {
  const int reach = Reach(a, b);
  const int wider = b.width - a.width;
  const int taller = b.height - a.height;
  if (std::max(std::abs(wider), std::abs(taller)) > 2 * reach) return {};
  return {corners.x - reach - std::min(wider, 0), corners.y - reach - std::min(taller, 0),
          corners.width + 2 * reach - std::abs(wider),
          corners.height + 2 * reach - std::abs(taller)};
}

bool Holds(const Box& area, const Box& corner) {
  return corner.x >= area.x && corner.x < area.right() && corner.y >= area.y &&
         corner.y < area.bottom();
}

// Windows of one size whose corners are so close that all of them are similar.
struct Cell {
  std::vector<Box> windows;
  Box corners;  // The smallest box that holds them.
  double score = 0;
  size_t parent = 0;  // Cells are joined into groups as a union-find forest.
};

// The cells of one size of window, on a grid.
struct Layer {
  Size size;
  int pitch = 0;
  absl::flat_hash_map<std::pair<int, int>, size_t> cell_at;
  size_t first_cell = 0;
};

class Grouper {
 public:
  explicit Grouper(std::vector<Detection> windows) {
    // A scan gives them in this order already.
    const auto by_size = [](const Detection& d) { return std::pair(d.box.width, d.box.height); };
    if (!std::ranges::is_sorted(windows, {}, by_size)) {
      std::ranges::stable_sort(windows, {}, by_size);
    }
    for (const Detection& window : windows) Add(window);
  }

  // False if stopped.
  bool Join(const StopCheck& stop) {
    for (auto layer = layers_.begin(); layer != layers_.end(); ++layer) {
      const size_t end = layer->first_cell + layer->cell_at.size();
      for (size_t cell = layer->first_cell; cell < end; ++cell) {
        if (cell % 256 == 255 && ShouldStop(stop)) return false;
        for (auto other = layer;
             other != layers_.end() && other->size.width <= layer->size.width + 2 * layer->pitch;
             ++other) {
          JoinNeighbours(cell, layer->size, *other);
        }
      }
    }
    return true;
  }

  std::vector<Detection> Means(int min_neighbors) {
    struct Sum {
      int64_t x = 0, y = 0, width = 0, height = 0;
      int count = 0;
      double score = 0;
    };
    std::vector<Sum> sums(cells_.size());
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      Sum& sum = sums[Root(cell)];
      sum.score += cells_[cell].score;
      for (const Box& box : cells_[cell].windows) {
        sum.x += box.x;
        sum.y += box.y;
        sum.width += box.width;
        sum.height += box.height;
        ++sum.count;
      }
    }
    std::vector<Detection> groups;
    for (const Sum& sum : sums) {
      if (sum.count <= min_neighbors) continue;
      const auto mean = [share = 1.F / sum.count](int64_t total) {
        return static_cast<int>(std::lrint(total * share));
      };
      groups.push_back({{mean(sum.x), mean(sum.y), mean(sum.width), mean(sum.height)},
                        static_cast<float>(sum.score),
                        sum.count});
    }
    return groups;
  }

 private:
  void Add(const Detection& window) {
    const Box& box = window.box;
    if (layers_.empty() || layers_.back().size != box.size()) {
      layers_.push_back({box.size(), Reach(box.size(), box.size()) + 1, {}, cells_.size()});
    }
    Layer& layer = layers_.back();
    const auto [entry, is_new] =
        layer.cell_at.try_emplace({box.x / layer.pitch, box.y / layer.pitch}, cells_.size());
    if (is_new) cells_.push_back({.corners = {box.x, box.y, 1, 1}, .parent = cells_.size()});
    Cell& cell = cells_[entry->second];
    const int left = std::min(cell.corners.x, box.x);
    const int top = std::min(cell.corners.y, box.y);
    cell.corners = {left, top, std::max(cell.corners.right(), box.x + 1) - left,
                    std::max(cell.corners.bottom(), box.y + 1) - top};
    cell.windows.push_back(box);
    cell.score += window.score;
  }

  size_t Root(size_t cell) {
    while (cells_[cell].parent != cell) {
      cell = cells_[cell].parent = cells_[cells_[cell].parent].parent;
    }
    return cell;
  }

  static bool AnySimilar(const Cell& a, const Cell& b) {
    return std::ranges::any_of(a.windows, [&](const Box& box) {
      const Box area = SimilarCorners({box.x, box.y, 1, 1}, box.size(), b.windows[0].size());
      return !Intersection(area, b.corners).empty() &&
             std::ranges::any_of(b.windows, [&](const Box& other) { return Holds(area, other); });
    });
  }

  void JoinNeighbours(size_t cell, Size size, const Layer& layer) {
    const Box area = SimilarCorners(cells_[cell].corners, size, layer.size);
    if (area.empty()) return;
    for (int y = area.y / layer.pitch; y * layer.pitch < area.bottom(); ++y) {
      for (int x = area.x / layer.pitch; x * layer.pitch < area.right(); ++x) {
        const auto found = layer.cell_at.find({x, y});
        if (found == layer.cell_at.end()) continue;
        const size_t ours = Root(cell);
        const size_t theirs = Root(found->second);
        if (ours != theirs && AnySimilar(cells_[cell], cells_[found->second])) {
          cells_[std::max(ours, theirs)].parent = std::min(ours, theirs);
        }
      }
    }
  }

  std::vector<Cell> cells_;
  std::vector<Layer> layers_;
};

// Drops each group that lies within a stronger one, or within any if it has under three windows.
std::vector<Detection> DropNested(std::vector<Detection> groups) {
  if (groups.empty()) return groups;
  const int band =
      std::ranges::min(groups, {}, [](const Detection& d) { return d.box.height; }).box.height;
  const auto place = [band](const Detection& d) { return std::pair(d.box.y / band, d.box.x); };
  std::ranges::sort(groups, {}, place);

  std::vector<bool> nested(groups.size());
  for (const Detection& outer : groups) {
    const auto dx = static_cast<int>(std::lrint(outer.box.width * kTolerance));
    const auto dy = static_cast<int>(std::lrint(outer.box.height * kTolerance));
    const Box area{outer.box.x - dx, outer.box.y - dy, outer.box.width + 2 * dx,
                   outer.box.height + 2 * dy};
    for (int row = area.y / band; row * band < area.bottom(); ++row) {
      for (auto inner = std::ranges::lower_bound(groups, std::pair(row, area.x), {}, place);
           inner != groups.end() && place(*inner) < std::pair(row, area.right()); ++inner) {
        if (&*inner != &outer && Intersection(inner->box, area) == inner->box &&
            (inner->neighbors < 3 || outer.neighbors > std::max(3, inner->neighbors))) {
          nested[inner - groups.begin()] = true;
        }
      }
    }
  }
  std::vector<Detection> kept;
  for (size_t i = 0; i < groups.size(); ++i) {
    if (!nested[i]) kept.push_back(groups[i]);
  }
  return kept;
}

}  // namespace

std::vector<Detection> GroupWindows(std::vector<Detection> windows, int min_neighbors,
                                    const StopCheck& stop) {
  Grouper grouper(std::move(windows));
  if (!grouper.Join(stop)) return {};
  return DropNested(grouper.Means(min_neighbors));
}

}  // namespace cascade
