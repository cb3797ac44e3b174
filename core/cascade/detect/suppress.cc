#include "cascade/detect/suppress.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

namespace cascade {
namespace {

constexpr double kMaxIou = 0.3;
constexpr double kMaxContainment = 0.65;
constexpr double kLeastVotingIou = 0.5;
// A window's vote falls to nothing so far below the best score, or at the worst hit's score.
constexpr float kVotingRange = 8;

bool Overlap(const Box& a, const Box& b) {
  return Iou(a, b) >= kMaxIou ||
         Intersection(a, b).area() >= kMaxContainment * std::min(a.area(), b.area());
}

struct Winner {
  Detection best;
  double votes = 0;
  std::array<double, 4> edges{};  // Left, top, right and bottom, times the votes.

  void Count(const Detection& window, float least_score) {
    if (Iou(window.box, best.box) < kLeastVotingIou) return;
    const double vote = window.score - std::max(best.score - kVotingRange, least_score) + 1e-3;
    if (vote <= 0) return;
    votes += vote;
    const std::array sides{window.box.x, window.box.y, window.box.right(), window.box.bottom()};
    for (size_t i = 0; i < sides.size(); ++i) edges[i] += vote * sides[i];
  }

  Detection Result() const {
    const auto edge = [&](int i) { return static_cast<int>(std::lround(edges[i] / votes)); };
    return {{edge(0), edge(1), edge(2) - edge(0), edge(3) - edge(1)}, best.score, best.neighbors};
  }
};

// Finds the winners near a box: each is listed in every square of a grid that it touches.
class Grid {
 public:
  explicit Grid(int pitch) : pitch_(pitch) {}

  void Add(const Box& box, size_t winner) {
    ForSquares(box, [&](std::pair<int, int> square) { squares_[square].push_back(winner); });
  }

  // The best of the winners that overlap the box, or their count.
  size_t FirstOverlapping(const Box& box, const std::vector<Winner>& winners) const {
    size_t first = winners.size();
    ForSquares(box, [&](std::pair<int, int> square) {
      const auto found = squares_.find(square);
      if (found == squares_.end()) return;
      for (const size_t winner : found->second) {
        if (winner < first && Overlap(box, winners[winner].best.box)) first = winner;
      }
    });
    return first;
  }

 private:
  template <class Visit>
  void ForSquares(const Box& box, Visit visit) const {
    for (int y = box.y / pitch_; y <= box.bottom() / pitch_; ++y) {
      for (int x = box.x / pitch_; x <= box.right() / pitch_; ++x) visit({x, y});
    }
  }

  const int pitch_;
  absl::flat_hash_map<std::pair<int, int>, absl::InlinedVector<size_t, 4>> squares_;
};

}  // namespace

std::vector<Detection> SuppressOverlaps(std::vector<Detection> windows, const StopCheck& stop) {
  std::erase_if(windows, [](const Detection& window) { return window.box.empty(); });
  if (windows.empty()) return windows;
  std::ranges::sort(windows, RanksBefore);
  // Squares the size of the windows' mean area keep the visits linear in their number.
  double area = 0;
  for (const Detection& window : windows) area += window.box.area();
  Grid grid(static_cast<int>(2 * std::sqrt(area / windows.size())));

  std::vector<Winner> winners;
  for (size_t count = 0; const Detection& window : windows) {
    if (++count % 4096 == 0 && ShouldStop(stop)) return {};
    const size_t winner = grid.FirstOverlapping(window.box, winners);
    if (winner == winners.size()) {
      winners.push_back({{window.box, window.score, 0}});
      grid.Add(window.box, winner);
    }
    winners[winner].best.neighbors += window.neighbors;
    winners[winner].Count(window, windows.back().score);
  }
  std::vector<Detection> boxes(winners.size());
  std::ranges::transform(winners, boxes.begin(), &Winner::Result);
  return boxes;
}

}  // namespace cascade
