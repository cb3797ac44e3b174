#pragma once

#include <array>
#include <cstdint>
#include <variant>
#include <vector>

#include "cascade/detect/lbp_split.h"
#include "cascade/detect/tile.h"
#include "cascade/model/model.h"

// The exact kernel: any model, in 32-bit lanes, with each rounding of the reference.
namespace cascade {

struct HaarSplit {
  std::array<std::array<int32_t, 4>, 3> boxes{};
  std::array<float, 3> weights{};  // 0 for a box that is not there.
  float threshold = 0;
};

struct HogSplit {
  std::array<int32_t, 4> cell{};
  std::array<int32_t, 4> block{};
  float threshold = 0;
};

// A model compiled for one step.
struct ExactProgram {
  // What follows a split: the next node of the tree, or 0 and a leaf.
  struct Fork {
    int32_t left = 0;
    int32_t right = 0;
    float left_leaf = 0;
    float right_leaf = 0;
    int32_t tree_size = 0;
  };

  struct StageRange {
    int begin = 0;  // Of splits and forks.
    int end = 0;
    int parent = -1;
    int last_child = -1;
    double pass_mark = 0;
    double margin_weight = 0;
    float rejected_margin = 0;  // Of a window that passes this stage and no later one.
  };

  ExactProgram(const Model& model, int step);

  // Haar: sums, the tilted sums if any feature needs them, squares. HOG: the directions, their sum.
  bool tilted = false;
  int planes = 1;
  PlaneLayout layout;
  Size window;
  std::variant<std::vector<HaarSplit>, std::vector<LbpSplit>, std::vector<HogSplit>> splits;
  std::vector<Fork> forks;
  std::vector<StageRange> stages;
  int last_root = -1;  // The last stage without a parent.
};

// Fills the rows after `top`, up to and with `bottom`, of the tile's planes.
void IntegrateExactly(const ExactProgram& program, const Tile& tile, int top, int bottom,
                      uint32_t* planes);

// Which of the `candidates` in the word of windows at `origin` the model accepts. Sets their
// margins and, if asked, those of the rejected ones.
uint32_t AcceptedWindows(const ExactProgram& program, const uint32_t* origin, uint32_t candidates,
                         bool rate_rejected, std::array<float, kWord>& margins, Pacer& pacer);

// Which windows of the word fail the first stage. One that is too flat to be looked at does not.
uint32_t FailFirstStage(const ExactProgram& program, const uint32_t* origin);

}  // namespace cascade
