#include "cascade/detect/peaks.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>
#include <numeric>
#include <utility>

namespace cascade {
namespace {

// Bounds the rows that are held.
constexpr int kMaxPeakReach = 128;

// Whole numbers, so that the points of a plateau are exactly equal.
std::vector<int> HammingWindow(int radius) {
  std::vector<int> taps(2 * radius + 1);
  for (int i = -radius; i <= radius; ++i) {
    const double turn = std::numbers::pi * i / std::max(radius, 1);
    taps[i + radius] = static_cast<int>(std::lround(256 * (0.54 + 0.46 * std::cos(turn))));
  }
  return taps;
}

// The smoothed map of one level's hits, a row at a time and only round them.
class SmoothedRows {
 public:
  SmoothedRows(std::span<const Hit> hits, const std::vector<int>& taps)
      : hits_(hits), taps_(taps), radius_(static_cast<int>(taps.size() / 2)) {
    const auto [leftmost, rightmost] = std::ranges::minmax(hits, {}, &Hit::x);
    left_ = leftmost.x - 1;
    width_ = rightmost.x + 2 - left_;
  }

  int left() const { return left_; }

  std::span<const Hit> HitsNear(int y) const {
    return {std::ranges::lower_bound(hits_, y - radius_, {}, &Hit::y),
            std::ranges::upper_bound(hits_, y + radius_, {}, &Hit::y)};
  }

  std::vector<int64_t> Row(int y) const {
    std::vector<int> columns(width_);
    for (const Hit& hit : HitsNear(y)) columns[hit.x - left_] += taps_[hit.y - y + radius_];
    std::vector<int64_t> row(width_);
    for (int x = 0; x < width_; ++x) {
      if (columns[x] == 0) continue;
      for (int to = std::max(x - radius_, 0); to <= std::min(x + radius_, width_ - 1); ++to) {
        row[to] += int64_t{columns[x]} * taps_[to - x + radius_];
      }
    }
    return row;
  }

 private:
  std::span<const Hit> hits_;
  const std::vector<int>& taps_;
  int radius_;
  int left_ = 0;
  int width_ = 0;
};

// Whether the middle one of `rows` is higher at `column` than all are within `reach` of it. Of
// equal points, the first in reading order counts as higher.
bool IsHighest(const std::deque<std::vector<int64_t>>& rows, int column, Size reach) {
  const int middle = reach.height;
  const int64_t height = rows[middle][column];
  // The neighbourhood doubles, as few points get far.
  for (int radius = 1; radius < 2 * std::max(reach.width, reach.height); radius *= 2) {
    const int across = std::min(radius, reach.width);
    const int down = std::min(radius, reach.height);
    const int last = std::min(column + across, static_cast<int>(rows[middle].size()) - 1);
    for (int y = middle - down; y <= middle + down; ++y) {
      const std::vector<int64_t>& row = rows[y];
      for (int x = std::max(column - across, 0); x <= last; ++x) {
        const bool earlier = std::pair(y, x) < std::pair(middle, column);
        if (row[x] + (earlier ? 1 : 0) > height) return false;
      }
    }
  }
  return true;
}

void AddPeaks(const Model& model, const Level& level, std::span<const Hit> hits,
              std::vector<Detection>& peaks) {
  const int radius = model.spec().scan->hamming_taps / 2;
  const Size reach{std::clamp(model.object().width / 2, 1, kMaxPeakReach),
                   std::clamp(model.object().height / 2, 1, kMaxPeakReach)};
  const std::vector<int> taps = HammingWindow(radius);
  const double full = std::pow(std::reduce(taps.begin(), taps.end()), 2);
  const SmoothedRows map(hits, taps);
  std::deque<std::vector<int64_t>> rows;
  for (int y = -reach.height; y < reach.height; ++y) rows.push_back(map.Row(hits.front().y + y));
  for (int y = hits.front().y; y <= hits.back().y; ++y, rows.pop_front()) {
    rows.push_back(map.Row(y + reach.height));
    const std::vector<int64_t>& row = rows[reach.height];
    for (int i = 1; i + 1 < std::ssize(row); ++i) {
      if (row[i] <= row[i - 1] || row[i] < row[i + 1] || !IsHighest(rows, i, reach)) continue;
      const int x = map.left() + i;
      const auto near = std::ranges::count_if(
          map.HitsNear(y), [&](const Hit& hit) { return std::abs(hit.x - x) <= radius; });
      peaks.push_back({ObjectInImage(level, model, x, y), static_cast<float>(row[i] / full),
                       static_cast<int>(near)});
    }
  }
}

}  // namespace

std::vector<Detection> FindPeaks(const Model& model, std::span<const Level> levels,
                                 std::span<const Hit> hits) {
  std::vector<Detection> peaks;
  for (int level = 0; level < std::ssize(levels); ++level) {
    const auto on_level = std::ranges::equal_range(hits, level, {}, &Hit::level);
    if (!on_level.empty()) AddPeaks(model, levels[level], on_level, peaks);
  }
  return peaks;
}

}  // namespace cascade
