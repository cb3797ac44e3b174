#pragma once

#include <array>
#include <cstdint>

#include "cascade/detect/tile.h"
#include "cascade/model/model.h"

namespace cascade {

// An LBP split, compiled for one layout.
struct LbpSplit {
  // Indexed by the complement of the code, because vectors compare by "greater" and not "at least".
  alignas(16) std::array<uint8_t, 32> subset{};
  std::array<int32_t, 4> columns{};  // The top row of the 4x4 corners.
  int32_t row_pitch = 0;

  LbpSplit() = default;
  LbpSplit(const LbpFeature& feature, const Node& node, const PlaneLayout& layout)
      : row_pitch(feature.cell.height * layout.row_stride) {
    for (int i = 0; i < 4; ++i) {
      columns[i] = layout.Offset(0, feature.cell.x + i * feature.cell.width, feature.cell.y);
    }
    for (int code = 0; code < 256; ++code) {
      const int index = 255 - code;
      subset[index / 8] |= (node.subset[code / 32] >> code % 32 & 1) << index % 8;
    }
  }
};

}  // namespace cascade
