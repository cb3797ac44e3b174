#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cascade/detect/exact.h"
#include "cascade/detect/pyramid.h"
#include "cascade/detect/scanner.h"
#include "cascade/detect/sieve.h"
#include "cascade/detect/tile.h"

namespace cascade {

// A model, compiled for both kernels.
struct ScanProgram {
  explicit ScanProgram(const Model& model)
      : exact{ExactProgram(model, 1), ExactProgram(model, 2)},
        sieve(SieveProgram::Compile(model)) {}

  std::array<ExactProgram, 2> exact;  // For a step of 1 and of 2.
  std::optional<SieveProgram> sieve;
};

// One thread's part in a scan: it resamples a tile, sifts it, and judges what is left exactly.
class TileScanner {
 public:
  // Both must outlive it.
  TileScanner(const ScanProgram& program, const ScanOptions& options);

  // The hits in `windows`, columns and rows of the level that fit TileCapacity(), in any order and
  // with Hit::level unset. They are incomplete once stopped().
  std::vector<Hit> Scan(ImageView grey, const Level& level, const Box& windows);

  bool stopped() { return pacer_.Stopped(); }

 private:
  // A hit that is skipped if an odd number of windows, in all, fail right before it.
  struct Doubt {
    Hit hit;
    int failures = 0;  // As far as the tile's left edge.
  };

  void Load(ImageView grey, const Level& level, const Box& windows);
  void FindCandidates();
  void JudgeRow(int row, std::vector<Hit>& hits, std::vector<Doubt>& doubts);
  const uint32_t* IntegratedRow(int row);
  int FailuresBefore(const uint32_t* row, int column);

  const ScanProgram& program_;
  const ScanOptions& options_;
  const Size window_;
  Pacer pacer_;
  const int stride_;
  AlignedBuffer<uint8_t> pixels_;
  AlignedBuffer<uint32_t> planes_;
  std::optional<SieveScratch> sieve_scratch_;

  // Of the tile that is loaded.
  const ExactProgram* exact_ = nullptr;
  Box windows_;
  Tile tile_;
  int row_words_ = 0;
  int integrated_ = 0;  // The last row of the planes that is filled.
  std::vector<uint32_t> candidates_;
  std::vector<std::optional<uint32_t>> failures_;  // The words of one row, as they are needed.
};

}  // namespace cascade
