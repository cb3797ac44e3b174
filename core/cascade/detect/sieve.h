#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "cascade/detect/lbp_split.h"
#include "cascade/detect/tile.h"
#include "cascade/model/model.h"

// The sieve: a Haar or LBP model in 16-bit lanes, twice as many to a vector as the exact kernel
// has. Every rounding is in the window's favour, so it drops only windows that the model rejects,
// and leaves the exact kernel little but the hits.
//
// A stage is a budget. A tree takes from it what the window's leaf is worse than the best leaf, and
// nothing where 16 bits cannot tell which leaf that is.
namespace cascade {

// Sixteen bits twice over, because a vector is filled from 32 bits with a plain load.
struct Splat {
  uint32_t twice = 0;

  Splat() = default;
  explicit Splat(int value) : twice(static_cast<uint16_t>(value) * 0x10001U) {}
};

inline constexpr int kStageBudget = 60001;  // A window fails when all of it is spent.
// Where a window is in a tree: this less a node's index or, being smaller, a leaf's penalty.
inline constexpr int kRootState = 65535;
static_assert(kRootState - kMaxTreeNodes > kStageBudget);

// A Haar window's standard deviation is held in units of one over this.
inline constexpr int kDeviationScale = 256;
// The most pixels whose sum fits 16 bits.
inline constexpr int kMaxSievePixels = 257;

// How a Haar feature is computed. The first three are exact; whatever wraps on the way comes back.
enum class HaarForm : uint8_t {
  kEdge,        // Two boxes that share corners: six loads and no multiplication.
  kTwoBoxes,    // The first as it is, the second times a whole weight.
  kThreeBoxes,  // Likewise.
  kScaled,      // Any other: parts that fit 16 bits, each scaled down, added and then subtracted.
};

struct SieveBox {
  std::array<int32_t, 4> corners{};
  Splat weight;
};

struct SieveHaarSplit {
  // The threshold in 65536ths of the window's deviation, rounded up and rounded down.
  Splat above;
  Splat below;
  Splat error;  // The most by which a scaled value is off.
  int32_t first_box = 0;
  uint8_t added = 0;
  uint8_t subtracted = 0;
  HaarForm form = HaarForm::kScaled;
};

// A model's stages compiled for one layout.
struct SieveCode {
  struct Fork {
    // States. A stump has its penalty in `yes`: in the subset, or surely above the threshold.
    Splat yes;
    Splat no;
    int32_t tree_size = 0;
  };

  struct StageRange {
    int begin = 0;
    int first_tree = 0;  // Stumps come first.
    int end = 0;
    // A vector with at most this many windows left hands them over, to be packed with others.
    int sparse_limit = 0;
  };

  PlaneLayout layout;
  std::vector<StageRange> stages;
  std::vector<Fork> forks;
  std::vector<LbpSplit> lbp;
  std::vector<SieveHaarSplit> haar;
  std::vector<SieveBox> boxes;
};

struct SieveProgram {
  // Covers the stages up to the first that branches or whose boxes are too large to be worth it.
  // Nothing if that leaves none.
  static std::optional<SieveProgram> Compile(const Model& model);

  Size window;
  bool haar = false;
  bool tilted = false;
  std::array<SieveCode, 2> tiles;  // For a step of 1 and of 2.
  SieveCode block;
};

// Appends to code.haar and code.boxes a split that says yes where the value is above the threshold,
// or below it if `inverted`. False if its boxes are too large.
bool CompileHaarSplit(const HaarFeature& feature, float threshold, bool inverted, Size window,
                      SieveCode& code);

// What one thread needs to sift tiles. The memory is reserved here and touched as needed.
struct SieveScratch {
  explicit SieveScratch(const SieveProgram& program);

  // Windows are numbered row * TileCapacity().width + column.
  struct Run {       // One vector of neighbours. Arrays of them are not worth clearing.
    int32_t origin;  // In the planes or the block.
    int32_t window;
    uint32_t alive;
  };
  struct Straggler {
    int32_t origin = 0;
    int32_t window = 0;
  };

  AlignedBuffer<uint16_t> planes;
  AlignedBuffer<uint16_t> block;
  AlignedBuffer<int16_t> deviations;  // By window; 0 if it is too flat.
  AlignedBuffer<uint32_t> column_sums;
  std::vector<std::vector<Straggler>> waiting;  // By the stage that they face next.
};

// Sets the bit of each window that may be a hit, in `candidates` that start as zeros.
void Sift(const SieveProgram& program, const Tile& tile, int step, SieveScratch& scratch,
          uint32_t* candidates, Pacer& pacer);

}  // namespace cascade
