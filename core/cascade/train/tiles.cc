#include "cascade/train/tiles.h"

#include "cascade/base/status_macros.h"

namespace cascade {
namespace {

// In windows. Smaller tiles spread the negatives better but resample more pixels twice.
constexpr int kMaxColumns = 256;
constexpr int kMaxRows = 64;

}  // namespace

std::vector<MiningTile> PlanMiningTiles(Size photo, Size window) {
  std::vector<MiningTile> tiles;
  if (photo.empty()) return tiles;
  for (const Level& level :
       PlanPyramid(photo, window, {.scale_factor = 1.1}).value_or(std::vector<Level>())) {
    const int across = (level.columns + kMaxColumns - 1) / kMaxColumns;
    const int down = (level.rows + kMaxRows - 1) / kMaxRows;
    for (int i = 0; i < across * down; ++i) {
      const auto column = [&](int tile) { return level.columns * tile / across; };
      const auto row = [&](int tile) { return level.rows * tile / down; };
      const int x = i % across;
      const int y = i / across;
      tiles.push_back({level, {column(x), row(y), column(x + 1) - column(x), row(y + 1) - row(y)}});
    }
  }
  return tiles;
}

absl::StatusOr<ScannedTile> ScanTile(const Scanner& scanner, ImageView photo,
                                     const MiningTile& tile) {
  const Size window = scanner.model().window();
  const int step = tile.level.step;
  ScannedTile result;
  result.region = {tile.grid.x * step, tile.grid.y * step,
                   (tile.grid.width - 1) * step + window.width,
                   (tile.grid.height - 1) * step + window.height};
  result.pixels = Resample(photo, tile.level.size, result.region);
  const Level whole = {.size = result.region.size(),
                       .step = step,
                       .columns = tile.grid.width,
                       .rows = tile.grid.height};
  CASCADE_ASSIGN_OR_RETURN(
      result.hits, scanner.Scan(result.pixels, {&whole, 1}, {.skip_after_rejection = false}));
  return result;
}

}  // namespace cascade
