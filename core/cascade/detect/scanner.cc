#include "cascade/detect/scanner.h"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cascade/base/thread_pool.h"
#include "cascade/detect/tile_scanner.h"

namespace cascade {
namespace {

struct TilePlan {
  int level = 0;
  Box windows;
};

// Each level is cut evenly. The small tiles of the coarse levels come last, which evens out the
// threads' finish.
std::vector<TilePlan> PlanTiles(Size window, std::span<const Level> levels) {
  std::vector<TilePlan> tiles;
  for (int index = 0; index < std::ssize(levels); ++index) {
    const Level& level = levels[index];
    if (level.windows() == 0) continue;
    const Size most = TileCapacity(window, level.step);
    const int columns = CeilDiv(level.columns, CeilDiv(level.columns, most.width) * kWord) * kWord;
    const int rows = CeilDiv(level.rows, CeilDiv(level.rows, most.height));
    for (int y = 0; y < level.rows; y += rows) {
      for (int x = 0; x < level.columns; x += columns) {
        tiles.push_back(
            {index, Intersection({x, y, columns, rows}, {0, 0, level.columns, level.rows})});
      }
    }
  }
  return tiles;
}

// Calls work(scanner, 0) to work(scanner, count - 1), with one TileScanner for each thread.
template <class Work>
void ShareOut(const ScanProgram& program, const ScanOptions& options, size_t count, Work work) {
  std::atomic<size_t> next = 0;
  ParallelFor(std::min<size_t>(count, CurrentThreadCount()), [&](size_t /*thread*/) {
    TileScanner scanner(program, options);
    for (size_t i = next++; i < count; i = next++) work(scanner, i);
  });
}

}  // namespace

Scanner::Scanner(Model model)
    : model_(std::move(model)), program_(std::make_shared<const ScanProgram>(model_)) {}

absl::StatusOr<std::vector<Hit>> Scanner::Scan(ImageView grey, std::span<const Level> levels,
                                               const ScanOptions& options) const {
  const std::vector<TilePlan> tiles = PlanTiles(model_.window(), levels);
  std::vector<std::vector<Hit>> found(tiles.size());
  std::atomic<size_t> total = 0;
  std::atomic<bool> stopped = false;
  ShareOut(*program_, options, tiles.size(), [&](TileScanner& scanner, size_t i) {
    if (stopped || total > options.max_hits) return;
    found[i] = scanner.Scan(grey, levels[tiles[i].level], tiles[i].windows);
    for (Hit& hit : found[i]) hit.level = tiles[i].level;
    total += found[i].size();
    if (scanner.stopped()) stopped = true;
  });
  if (stopped) return absl::CancelledError("the scan was stopped");
  if (total > options.max_hits) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the model accepts more than ", options.max_hits,
        " windows of this image. Raise the minimum size, or train the model with more stages"));
  }

  std::vector<Hit> hits;
  hits.reserve(total);
  for (const std::vector<Hit>& some : found) hits.insert(hits.end(), some.begin(), some.end());
  const auto place = [](const Hit& hit) { return std::tie(hit.level, hit.y, hit.x); };
  if (!std::ranges::is_sorted(hits, {}, place)) std::ranges::sort(hits, {}, place);
  return hits;
}

std::vector<bool> Scanner::Accepts(std::span<const ImageView> windows) const {
  const Level whole{.size = model_.window(), .columns = 1, .rows = 1};
  std::vector<char> accepted(windows.size());
  ShareOut(*program_, {}, windows.size(), [&](TileScanner& scanner, size_t i) {
    accepted[i] = !scanner.Scan(windows[i], whole, {0, 0, 1, 1}).empty();
  });
  return {accepted.begin(), accepted.end()};
}

}  // namespace cascade
