#pragma once

#include <cstdint>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/geometry.h"
#include "cascade/detect/pyramid.h"
#include "cascade/detect/scanner.h"
#include "cascade/image/image.h"

namespace cascade {

// A rectangle of the windows of one pyramid level: the unit in which photos are mined.
struct MiningTile {
  Level level;
  Box grid;  // In columns and rows of windows.

  int64_t windows() const { return grid.area(); }
};

// Tiles that hold each window of the photo's pyramid once; none if the photo is too small.
std::vector<MiningTile> PlanMiningTiles(Size photo, Size window);

struct ScannedTile {
  Image pixels;           // What the tile's windows cover of its level.
  Box region;             // Where that lies in the level.
  std::vector<Hit> hits;  // In pixels of `pixels`.
};

absl::StatusOr<ScannedTile> ScanTile(const Scanner& scanner, ImageView photo,
                                     const MiningTile& tile);

}  // namespace cascade
