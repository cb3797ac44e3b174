#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "cascade/detect/pacer.h"
#include "cascade/detect/pyramid.h"
#include "cascade/detect/scan_image.h"
#include "cascade/detect/scanner.h"
#include "cascade/model/model.h"

// What the scanner asks of a feature family. It cuts levels into tiles and shares them out; a
// family's kernel judges the windows of one tile.
namespace cascade {

// One thread's part in a scan, with its scratch.
class TileScanner {
 public:
  virtual ~TileScanner() = default;

  // The hits among `windows`, columns and rows of the level, in any order and with Hit::level
  // unset. If `margins` is set, it also gets the margin of every window, by rows. Both are
  // incomplete once the pacer has stopped.
  virtual std::vector<Hit> Scan(const ScanImage& image, const Level& level, const Box& windows,
                                float* margins) = 0;
};

// A model, compiled. Immutable.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // The most columns and rows of windows in a tile, and what columns are best a multiple of.
  virtual Size Capacity(int step) const = 0;
  virtual int ColumnGrain() const = 0;

  virtual ScanImage::Needs Needs() const = 0;

  // The kernel, the options and the pacer must outlive it.
  virtual std::unique_ptr<TileScanner> NewScanner(const ScanOptions& options,
                                                  Pacer& pacer) const = 0;
};

std::unique_ptr<Kernel> CompileStagedKernel(const Model& model);  // Haar, LBP and HOG.
std::unique_ptr<Kernel> CompilePatchKernel(const Model& model);
std::unique_ptr<Kernel> CompileChannelKernel(const Model& model);

// How far below the least margin of a hit a window lies that passed so many of the stages: above 0
// and at most 1. Most windows fall early, so the first stages count most.
inline float Shortfall(size_t passed, size_t stages) {
  return static_cast<float>(1 - std::log1p(passed) / std::log1p(stages));
}

// The margin of a window that fell at `stage` of a soft cascade of several stages.
inline float RejectedMargin(const std::vector<Stage>& stages, size_t stage) {
  return stages.back().PassMark() - 2 * Shortfall(stage, stages.size());
}

}  // namespace cascade
