#pragma once

#include <cstdint>
#include <vector>

#include "cascade/detect/kernel.h"
#include "cascade/model/model.h"

namespace cascade {

// A channel model compiled for lanes of one byte, four times as many as a float's. Leaves are
// rounded to 127ths of the largest, and summed in 16 bits that saturate.
struct ChannelProgram {
  // Bytes stand four times over, because a vector is filled from 32 bits with a plain load.
  struct Split {
    int32_t plus = 0;  // Offsets in the planes.
    int32_t minus = 0;
    uint32_t limit = 0;  // A difference above this goes right.
  };

  struct StageEnd {
    int trees = 0;  // In this stage.
    int16_t pass_mark = 0;
    float rejected_margin = 0;
  };

  explicit ChannelProgram(const Model& model);

  Size window;    // In cells.
  Size capacity;  // Of a tile, in windows.
  Size cells;     // Under a full tile.
  bool colour = false;
  // Every tree is filled up to this depth. Node n has the children 2n + 1 and 2n + 2.
  int depth = 1;
  std::vector<Split> splits;
  std::vector<uint32_t> leaves;
  std::vector<StageEnd> stages;
  float leaf_unit = 1;
};

// Judges the windows of a tile whose planes are filled, as TileScanner::Scan does. Hits have their
// column and row in the tile as x and y.
std::vector<Hit> RunChannelTrees(const ChannelProgram& program, const int8_t* planes, Size windows,
                                 float* margins, Pacer& pacer);

}  // namespace cascade
