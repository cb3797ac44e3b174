// The kernel of OpenCV's families, whose sums start anew at each stage.

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "cascade/detect/exact.h"
#include "cascade/detect/kernel.h"
#include "cascade/detect/resample.h"
#include "cascade/detect/sieve.h"

// OpenCV skips the window after one that fails the first stage, so whether it tries a window
// depends on all before it. Here every window is tried, and the rule is applied to the hits alone:
// counting back to the last window that did not fail, OpenCV tries every other one.
namespace cascade {
namespace {

int PixelStride(Size window) {
  const int widest = std::max(PixelsUnder(TileCapacity(window, 1), window, 1).width,
                              PixelsUnder(TileCapacity(window, 2), window, 2).width);
  return (CeilDiv(widest + 2, 64) | 1) * 64;
}

// Fills the border round `region` with the level's own pixels, or beyond its edge with the edge's.
void ResampleWithBorder(ImageView grey, Size level, const Box& region, uint8_t* out, int stride) {
  const Box inside = Intersection({region.x - 1, region.y - 1, region.width + 2, region.height + 2},
                                  {0, 0, level.width, level.height});
  const auto at = [&](int x, int y) { return out + (y - region.y) * stride + (x - region.x); };
  ResampleInto(grey, ScaleBetween(grey.size(), level), inside, at(inside.x, inside.y), stride);
  for (int y = region.y; y < region.bottom(); ++y) {
    if (region.x == 0) *at(-1, y) = *at(0, y);
    if (region.right() == level.width) *at(level.width, y) = *at(level.width - 1, y);
  }
  if (region.y == 0) std::copy_n(at(region.x, 0), region.width, at(region.x, -1));
  if (region.bottom() == level.height) {
    std::copy_n(at(region.x, level.height - 1), region.width, at(region.x, level.height));
  }
}

// A model, compiled for both kernels.
struct StagedProgram {
  explicit StagedProgram(const Model& model)
      : exact{ExactProgram(model, 1), ExactProgram(model, 2)},
        sieve(SieveProgram::Compile(model)) {}

  std::array<ExactProgram, 2> exact;  // For a step of 1 and of 2.
  std::optional<SieveProgram> sieve;
};

// Resamples a tile, sifts it, and judges what is left exactly.
class StagedScanner : public TileScanner {
 public:
  StagedScanner(const StagedProgram& program, const ScanOptions& options, Pacer& pacer);

  std::vector<Hit> Scan(const ScanImage& image, const Level& level, const Box& windows,
                        float* margins) override;

 private:
  // A hit that is skipped if an odd number of windows, in all, fail right before it.
  struct Doubt {
    Hit hit;
    int failures = 0;  // As far as the tile's left edge.
  };

  void Load(ImageView grey, const Level& level, const Box& windows);
  void FindCandidates(bool sift);
  void JudgeRow(int row, std::vector<Hit>& hits, std::vector<Doubt>& doubts, float* all_margins);
  const uint32_t* IntegratedRow(int row);
  int FailuresBefore(const uint32_t* row, int column);

  const StagedProgram& program_;
  const ScanOptions& options_;
  const Size window_;
  Pacer& pacer_;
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

StagedScanner::StagedScanner(const StagedProgram& program, const ScanOptions& options, Pacer& pacer)
    : program_(program),
      options_(options),
      window_(program.exact[0].window),
      pacer_(pacer),
      stride_(PixelStride(window_)),
      pixels_((PixelsUnder(TileCapacity(window_, 1), window_, 1).height + size_t{2}) * stride_),
      planes_(std::max(program.exact[0].layout.TileSize(window_),
                       program.exact[1].layout.TileSize(window_))) {}

std::vector<Hit> StagedScanner::Scan(const ScanImage& image, const Level& level, const Box& windows,
                                     float* margins) {
  const ImageView grey = image.luma();
  std::vector<Hit> hits;
  std::vector<Doubt> doubts;
  Load(grey, level, windows);
  FindCandidates(margins == nullptr && windows.area() > 1);
  for (int row = 0; row < windows.height && !pacer_.Stopped(); ++row)
    JudgeRow(row, hits, doubts, margins);

  for (auto [hit, failures] : doubts) {
    for (int end = windows.x, found = kWord; end > 0 && found == kWord && !pacer_.Stopped();
         end -= kWord) {
      const int columns = std::min(end, kWord);
      Load(grey, level, {end - columns, hit.y / level.step, columns, 1});
      found = FailuresBefore(IntegratedRow(0), columns);
      failures += found;
    }
    if (failures % 2 == 0) hits.push_back(hit);
  }
  return hits;
}

void StagedScanner::Load(ImageView grey, const Level& level, const Box& windows) {
  exact_ = &program_.exact[level.step - 1];
  windows_ = windows;
  row_words_ = TileCapacity(window_, level.step).width / kWord;
  integrated_ = 0;
  uint8_t* pixels = pixels_.data() + stride_;
  tile_ = {pixels, stride_, PixelsUnder(windows.size(), window_, level.step), windows.size()};
  const Box region{windows.x * level.step, windows.y * level.step, tile_.size.width,
                   tile_.size.height};
  if (std::holds_alternative<std::vector<HogSplit>>(exact_->splits)) {
    ResampleWithBorder(grey, level.size, region, pixels, stride_);
  } else {
    ResampleInto(grey, ScaleBetween(grey.size(), level.size), region, pixels, stride_);
  }
  pacer_.Stopped(tile_.size.area() / 4);
}

void StagedScanner::FindCandidates(bool sift) {
  candidates_.assign(windows_.height * row_words_, 0);
  if (program_.sieve && sift) {
    if (!sieve_scratch_) sieve_scratch_.emplace(*program_.sieve);
    Sift(*program_.sieve, tile_, exact_->layout.step, *sieve_scratch_, candidates_.data(), pacer_);
    return;
  }
  for (int row = 0; row < windows_.height; ++row) {
    for (int column = 0; column < windows_.width; column += kWord) {
      candidates_[row * row_words_ + column / kWord] = FirstBits(windows_.width - column);
    }
  }
}

void StagedScanner::JudgeRow(int row, std::vector<Hit>& hits, std::vector<Doubt>& doubts,
                             float* all_margins) {
  const int step = exact_->layout.step;
  const uint32_t* origin = nullptr;
  std::array<float, kWord> margins;
  for (int word = 0; word < row_words_; ++word) {
    const uint32_t candidates = candidates_[row * row_words_ + word];
    if (candidates == 0) continue;
    if (origin == nullptr) origin = IntegratedRow(row);
    const uint32_t accepted = AcceptedWindows(*exact_, origin + word * kWord, candidates,
                                              all_margins != nullptr, margins, pacer_);
    if (all_margins != nullptr) {
      std::copy_n(margins.begin(), std::popcount(candidates),
                  all_margins + row * windows_.width + word * kWord);
      continue;
    }
    for (uint32_t rest = accepted; rest != 0; rest &= rest - 1) {
      const int column = word * kWord + std::countr_zero(rest);
      const Hit hit{.x = (windows_.x + column) * step,
                    .y = (windows_.y + row) * step,
                    .margin = margins[column % kWord]};
      const int failures = options_.skip_after_rejection ? FailuresBefore(origin, column) : 0;
      if (options_.skip_after_rejection && failures == column) {
        doubts.push_back({hit, failures});
      } else if (failures % 2 == 0) {
        hits.push_back(hit);
      }
    }
  }
}

// Rows are asked for from the top down, and those without a candidate are never integrated.
const uint32_t* StagedScanner::IntegratedRow(int row) {
  const int top = row * exact_->layout.step;
  const int bottom = top + window_.height;
  IntegrateExactly(*exact_, tile_, std::max(top, integrated_), bottom, planes_.data());
  integrated_ = bottom;
  failures_.assign(row_words_, std::nullopt);
  return planes_.data() + exact_->layout.Offset(0, 0, top);
}

// How many windows in a row, right before `column` and within the tile, fail the first stage.
int StagedScanner::FailuresBefore(const uint32_t* row, int column) {
  int count = 0;
  for (int before = column - 1; before >= 0; --before, ++count) {
    std::optional<uint32_t>& word = failures_[before / kWord];
    if (!word) word = FailFirstStage(*exact_, row + before / kWord * kWord);
    if ((*word >> before % kWord & 1) == 0) break;
  }
  return count;
}

class StagedKernel : public Kernel {
 public:
  explicit StagedKernel(const Model& model) : program_(model) {}

  Size Capacity(int step) const override { return TileCapacity(program_.exact[0].window, step); }
  int ColumnGrain() const override { return kWord; }
  ScanImage::Needs Needs() const override { return {}; }
  std::unique_ptr<TileScanner> NewScanner(const ScanOptions& options, Pacer& pacer) const override {
    return std::make_unique<StagedScanner>(program_, options, pacer);
  }

 private:
  const StagedProgram program_;
};

}  // namespace

std::unique_ptr<Kernel> CompileStagedKernel(const Model& model) {
  return std::make_unique<StagedKernel>(model);
}

}  // namespace cascade
