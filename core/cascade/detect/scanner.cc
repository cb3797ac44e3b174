#include "cascade/detect/scanner.h"

#include <algorithm>
#include <atomic>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/detect/kernel.h"

namespace cascade {
namespace {

struct TilePlan {
  int level = 0;
  Box windows;
};

std::unique_ptr<Kernel> Compile(const Model& model) {
  if (model.family() == FeatureFamily::kPatches) return CompilePatchKernel(model);
  if (model.family() == FeatureFamily::kChannels) return CompileChannelKernel(model);
  return CompileStagedKernel(model);
}

// Each level is cut evenly. The small tiles of the coarse levels come last, which evens out the
// threads' finish.
std::vector<TilePlan> PlanTiles(const Kernel& kernel, std::span<const Level> levels) {
  std::vector<TilePlan> tiles;
  const int grain = kernel.ColumnGrain();
  for (int index = 0; index < std::ssize(levels); ++index) {
    const Level& level = levels[index];
    if (level.windows() == 0) continue;
    const Size most = kernel.Capacity(level.step);
    const int columns = CeilDiv(level.columns, CeilDiv(level.columns, most.width) * grain) * grain;
    const int rows = CeilDiv(level.rows, CeilDiv(level.rows, most.height));
    const Box all{0, 0, level.columns, level.rows};
    for (int y = 0; y < level.rows; y += rows) {
      for (int x = 0; x < level.columns; x += columns) {
        tiles.push_back({index, Intersection({x, y, columns, rows}, all)});
      }
    }
  }
  return tiles;
}

// Calls work(scanner, 0) to work(scanner, count - 1), with one TileScanner for each thread.
template <class Work>
absl::Status ShareOut(const Kernel& kernel, const ScanOptions& options, size_t count, Work work) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> stopped = false;
  ParallelFor(std::min<size_t>(count, CurrentThreadCount()), [&](size_t /*thread*/) {
    Pacer pacer(options.stop);
    const std::unique_ptr<TileScanner> scanner = kernel.NewScanner(options, pacer);
    for (size_t i = next++; i < count && !stopped; i = next++) {
      work(*scanner, i);
      if (pacer.Stopped()) stopped = true;
    }
  });
  return stopped ? absl::CancelledError("the scan was stopped") : absl::OkStatus();
}

std::vector<Hit> Best(std::vector<Hit> hits, size_t count) {
  if (count == 0 || hits.size() <= count) return hits;
  std::ranges::nth_element(hits, hits.begin() + count, {},
                           [](const Hit& hit) { return std::tuple(-hit.margin, hit.y, hit.x); });
  return {hits.begin(), hits.begin() + count};
}

}  // namespace

Scanner::Scanner(Model model) : model_(std::move(model)), kernel_(Compile(model_)) {}

PixelFormat Scanner::pixel_format() const {
  return kernel_->Needs().colour ? PixelFormat::kRgb : PixelFormat::kGrey;
}

absl::StatusOr<std::vector<Hit>> Scanner::Scan(ImageView image, std::span<const Level> levels,
                                               const ScanOptions& options) const {
  return Scan(ScanImage(image, kernel_->Needs()), levels, options);
}

absl::StatusOr<std::vector<Hit>> Scanner::Scan(const ScanImage& image,
                                               std::span<const Level> levels,
                                               const ScanOptions& options) const {
  const std::vector<TilePlan> tiles = PlanTiles(*kernel_, levels);
  std::vector<std::vector<Hit>> found(tiles.size());
  std::atomic<size_t> total = 0;
  const auto scan_tile = [&](TileScanner& scanner, size_t i) {
    if (total > options.max_hits) return;
    const auto& [level, windows] = tiles[i];
    found[i] = Best(scanner.Scan(image, levels[level], windows, nullptr), options.best_per_tile);
    for (Hit& hit : found[i]) hit.level = level;
    total += found[i].size();
  };
  CASCADE_RETURN_IF_ERROR(ShareOut(*kernel_, options, tiles.size(), scan_tile));
  if (total > options.max_hits) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "the model accepts more than ", options.max_hits,
        " windows of this image. Raise the minimum size, or train the model with more stages"));
  }

  std::vector<Hit> hits;
  hits.reserve(total);
  for (const std::vector<Hit>& some : found) hits.insert(hits.end(), some.begin(), some.end());
  const auto place = [](const Hit& hit) { return std::tie(hit.level, hit.y, hit.x); };
  if (!std::ranges::is_sorted(hits, {}, place)) std::ranges::sort(hits, {}, place);
  return hits;
}

absl::Status Scanner::ScanMargins(ImageView image, std::span<const Level> levels,
                                  const StopCheck& stop, const MarginSink& sink) const {
  const ScanImage planes(image, kernel_->Needs());
  const std::vector<TilePlan> tiles = PlanTiles(*kernel_, levels);
  return ShareOut(*kernel_, {.stop = stop}, tiles.size(), [&](TileScanner& scanner, size_t i) {
    const auto& [level, windows] = tiles[i];
    std::vector<float> margins(windows.area());
    scanner.Scan(planes, levels[level], windows, margins.data());
    sink(level, windows, margins);
  });
}

std::vector<bool> Scanner::Accepts(std::span<const ImageView> windows) const {
  const Level whole{.size = model_.window(), .columns = 1, .rows = 1};
  std::vector<char> accepted(windows.size());
  ShareOut(*kernel_, {}, windows.size(), [&](TileScanner& scanner, size_t i) {
    const ScanImage window(windows[i], kernel_->Needs());
    accepted[i] = !scanner.Scan(window, whole, {0, 0, 1, 1}, nullptr).empty();
  }).IgnoreError();  // Nothing can stop it.
  return {accepted.begin(), accepted.end()};
}

}  // namespace cascade
