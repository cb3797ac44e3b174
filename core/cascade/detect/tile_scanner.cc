#include "cascade/detect/tile_scanner.h"

#include <algorithm>
#include <bit>

#include "cascade/detect/resample.h"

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
  ResampleInto(grey, level, inside, at(inside.x, inside.y), stride);
  for (int y = region.y; y < region.bottom(); ++y) {
    if (region.x == 0) *at(-1, y) = *at(0, y);
    if (region.right() == level.width) *at(level.width, y) = *at(level.width - 1, y);
  }
  if (region.y == 0) std::copy_n(at(region.x, 0), region.width, at(region.x, -1));
  if (region.bottom() == level.height) {
    std::copy_n(at(region.x, level.height - 1), region.width, at(region.x, level.height));
  }
}

}  // namespace

TileScanner::TileScanner(const ScanProgram& program, const ScanOptions& options)
    : program_(program),
      options_(options),
      window_(program.exact[0].window),
      pacer_(options.stop),
      stride_(PixelStride(window_)),
      pixels_((PixelsUnder(TileCapacity(window_, 1), window_, 1).height + size_t{2}) * stride_),
      planes_(std::max(program.exact[0].layout.TileSize(window_),
                       program.exact[1].layout.TileSize(window_))) {}

std::vector<Hit> TileScanner::Scan(ImageView grey, const Level& level, const Box& windows) {
  std::vector<Hit> hits;
  std::vector<Doubt> doubts;
  Load(grey, level, windows);
  FindCandidates();
  for (int row = 0; row < windows.height && !stopped(); ++row) JudgeRow(row, hits, doubts);

  for (auto [hit, failures] : doubts) {
    for (int end = windows.x, found = kWord; end > 0 && found == kWord && !stopped();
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

void TileScanner::Load(ImageView grey, const Level& level, const Box& windows) {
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
    ResampleInto(grey, level.size, region, pixels, stride_);
  }
  pacer_.Stopped(tile_.size.area() / 4);
}

void TileScanner::FindCandidates() {
  candidates_.assign(windows_.height * row_words_, 0);
  if (program_.sieve && windows_.area() > 1) {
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

void TileScanner::JudgeRow(int row, std::vector<Hit>& hits, std::vector<Doubt>& doubts) {
  const int step = exact_->layout.step;
  const uint32_t* origin = nullptr;
  std::array<float, kWord> margins;
  for (int word = 0; word < row_words_; ++word) {
    const uint32_t candidates = candidates_[row * row_words_ + word];
    if (candidates == 0) continue;
    if (origin == nullptr) origin = IntegratedRow(row);
    for (uint32_t rest =
             AcceptedWindows(*exact_, origin + word * kWord, candidates, margins, pacer_);
         rest != 0; rest &= rest - 1) {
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
const uint32_t* TileScanner::IntegratedRow(int row) {
  const int top = row * exact_->layout.step;
  const int bottom = top + window_.height;
  IntegrateExactly(*exact_, tile_, std::max(top, integrated_), bottom, planes_.data());
  integrated_ = bottom;
  failures_.assign(row_words_, std::nullopt);
  return planes_.data() + exact_->layout.Offset(0, 0, top);
}

// How many windows in a row, right before `column` and within the tile, fail the first stage.
int TileScanner::FailuresBefore(const uint32_t* row, int column) {
  int count = 0;
  for (int before = column - 1; before >= 0; --before, ++count) {
    std::optional<uint32_t>& word = failures_[before / kWord];
    if (!word) word = FailFirstStage(*exact_, row + before / kWord * kWord);
    if ((*word >> before % kWord & 1) == 0) break;
  }
  return count;
}

}  // namespace cascade
