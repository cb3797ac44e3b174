// Patches of one filter and a similar size form a batch, which goes down the image one band of
// tiles at a time. Its patches share the band's spectra and norms, and all of that stays in the L2
// cache. A place is the top left corner of a square with which a patch is compared.

#include "cascade/features/patch_maps.h"

#include <algorithm>
#include <tuple>
#include <vector>

#include "cascade/features/patch_blur.h"
#include "cascade/features/patch_tiles.h"

namespace cascade {
namespace {

constexpr size_t kMaxBatch = 20;
constexpr int kBlock = kPatchBlock.width;
constexpr int kStripRows = kPatchBlock.height;
constexpr int kMaxSpan = 2 * kMaxPatchBlur;
// How many places beside the image a map reads.
constexpr int kFringe = kMaxSpan + kBlock;
static_assert(kFringe == kClearedWidth);

using Take = std::function<bool(const PatchRows&)>;

struct Map {
  const PatchTemplate* patch = nullptr;
  size_t index = 0;
  Box windows;  // Those that are not left out, as PatchRows counts them.
  Box places;   // What they read,
  Box inside;   // and the part of it that is in the image.

  int side() const { return patch->box.width; }
};

Map PlanMap(const PatchTemplate& patch, size_t index, const Box& image, const Box& windows) {
  const int span = 2 * patch.blur;
  const int half = patch.box.width / 2;
  const int x = windows.x + patch.box.x - patch.blur;
  const int y = windows.y + patch.box.y - patch.blur;
  const Box inside = Intersection({x, y, windows.width + span, windows.height + span},
                                  {image.x - half, image.y - half, image.width, image.height});
  if (inside.empty()) return {};
  const int left = std::max(inside.x - x - span, 0) / kBlock * kBlock;
  const int top = std::max(inside.y - y - span, 0);
  const int width = CeilDiv(std::min(inside.right() - x, windows.width), kBlock) * kBlock - left;
  const int height = std::min(inside.bottom() - y, windows.height) - top;
  return {&patch,
          index,
          {left, top, width, height},
          {x + left, y + top, width + span, height + span},
          inside};
}

// The bounds of the maps' places in the image that lie in `area`.
Box InsideOf(std::span<const Map> maps, const Box& area) {
  Box bounds;
  for (const Map& map : maps) {
    const Box part = Intersection(map.inside, area);
    if (part.empty()) continue;
    if (bounds.empty()) bounds = part;
    const int x = std::min(bounds.x, part.x);
    const int y = std::min(bounds.y, part.y);
    bounds = {x, y, std::max(bounds.right(), part.right()) - x,
              std::max(bounds.bottom(), part.bottom()) - y};
  }
  return bounds;
}

// An odd number of blocks, so that a column spreads over the cache's sets.
int StrideFor(int width) { return (CeilDiv(width, kBlock) | 1) * kBlock; }

// Lanes beyond a map read what was there before, and denormals would be slow.
AlignedBuffer<float> Zeros(int rows, int stride) {
  AlignedBuffer<float> buffer(static_cast<size_t>(rows) * stride);
  std::fill_n(buffer.data(), rows * stride, 0);
  return buffer;
}

class BatchRunner {
 public:
  BatchRunner(const PatchPlanes& planes, int columns, const Take& take)
      : planes_(planes),
        take_(take),
        band_stride_(StrideFor(planes.size().width + 2 * kMaxTileStep + 2 * kFringe)),
        stride_(StrideFor(columns)),
        tiles_(static_cast<size_t>(CeilDiv(planes.size().width, 2 * TileStep(kMaxPatchSide))) *
               kSpectrumFloats),
        patches_(kMaxBatch * kSpectrumFloats),
        carried_(kMaxBatch * kMaxSpan * stride_),
        norms_(Zeros(kMaxTileStep, band_stride_)),
        cubes_(Zeros(kMaxTileStep, band_stride_)),
        across_(Zeros(kMaxSpan + kMaxTileStep + kStripRows, stride_)),
        strip_(static_cast<size_t>(kStripRows) * stride_) {}

  // The maps come by rising side. False if it was stopped.
  bool Run(std::span<const Map> batch) {
    const int step = TileStep(batch[0].side());
    for (size_t slot = 0; slot < batch.size(); ++slot) {
      TransformPatch(*batch[slot].patch, Spectrum(patches_, slot));
    }
    // The first band and perhaps the last hold only the zeros beside the image.
    const Box all = InsideOf(batch, {0, 0, planes_.size().width, planes_.size().height});
    for (band_ = {all.x, all.y - step, all.width, step}; band_.y < all.bottom() + kMaxSpan;
         band_.y += step) {
      ForPairs(InsideOf(batch, band_), [&](int pair, int x) {
        TransformTiles(planes_, batch[0].patch->filter, x, band_.y, step, Spectrum(tiles_, pair));
      });
      for (size_t slot = 0; slot < batch.size(); ++slot) {
        if (slot == 0 || batch[slot].side() != batch[slot - 1].side()) {
          Normalise(std::ranges::equal_range(batch, batch[slot].side(), {}, &Map::side));
        }
        const Box& places = batch[slot].places;
        const Box rows = Intersection(places, {places.x, band_.y, places.width, step});
        if (rows.empty()) continue;
        Correlate(batch[slot], slot, rows);
        if (!Blur(batch[slot], slot, rows)) return false;
      }
    }
    return true;
  }

 private:
  static float* Spectrum(const AlignedBuffer<float>& spectra, size_t index) {
    return spectra.data() + index * kSpectrumFloats;
  }

  float* At(const AlignedBuffer<float>& band, int x, int y) const {
    return band.data() + (y - band_.y) * band_stride_ + kFringe + x - band_.x;
  }

  // Calls work(pair, x) for the band's pairs of tiles that cover `places`, from the left.
  template <class Work>
  void ForPairs(const Box& places, Work work) const {
    if (places.empty()) return;
    const int width = 2 * band_.height;
    for (int pair = (places.x - band_.x) / width; band_.x + pair * width < places.right(); ++pair) {
      work(pair, band_.x + pair * width);
    }
  }

  void Normalise(std::span<const Map> of_one_side) const {
    Box places = InsideOf(of_one_side, band_);
    if (places.empty()) return;
    const int unaligned = (places.x - band_.x) % kBlock;
    places.x -= unaligned;
    places.width += unaligned;
    ComputeInverseNorms(planes_, of_one_side[0].patch->filter, of_one_side[0].side(), places,
                        At(norms_, places.x, places.y), band_stride_);
  }

  // Fills in the cubes at `places`.
  void Correlate(const Map& map, size_t slot, const Box& places) const {
    const Box inside = Intersection(map.inside, band_);
    ForPairs(inside, [&](int pair, int x) {
      CorrelateTiles(Spectrum(tiles_, pair), Spectrum(patches_, slot), band_.height,
                     inside.right() - x, At(norms_, x, band_.y), At(cubes_, x, band_.y),
                     band_stride_);
    });
    if (!inside.empty() && places.x < inside.x) {
      ClearColumns(At(cubes_, inside.x - kFringe, inside.y), inside.height, band_stride_);
    }
    if (!inside.empty() && places.right() > inside.right()) {
      ClearColumns(At(cubes_, inside.right(), inside.y), inside.height, band_stride_);
    }
    for (int y = places.y; y < places.bottom(); ++y) {
      if (inside.empty() || y < inside.y || y >= inside.bottom()) {
        std::fill_n(At(cubes_, places.x, y), places.width, 0);
      }
    }
  }

  // Gives the rows of the map that `places` complete, with the last rows of the band above.
  bool Blur(const Map& map, size_t slot, const Box& places) const {
    const int span = 2 * map.patch->blur;
    const int rows_above = places.y - map.places.y;
    const int carried_rows = std::min(rows_above, span);
    const int rows = carried_rows + places.height;
    float* carried = carried_.data() + slot * kMaxSpan * stride_;
    const auto across = [&](int row) { return across_.data() + row * stride_; };
    std::copy_n(carried, carried_rows * stride_, across(0));
    BlurAcross(*map.patch, At(cubes_, places.x, places.y), band_stride_,
               {map.windows.width, places.height}, across(carried_rows), stride_);
    std::copy(across(std::max(rows - span, 0)), across(rows), carried);
    for (int row = 0; row < rows - span; row += kStripRows) {
      BlurDown(*map.patch, across(row), map.windows.width, strip_.data(), stride_);
      const Box windows{map.windows.x, map.windows.y + rows_above - carried_rows + row,
                        map.windows.width, std::min(kStripRows, rows - span - row)};
      if (!take_({map.index, windows, strip_.data(), stride_})) return false;
    }
    return true;
  }

  const PatchPlanes& planes_;
  const Take& take_;
  const int band_stride_;  // Of the norms and the cubes.
  const int stride_;       // Of what is as wide as a map.
  const AlignedBuffer<float> tiles_;
  const AlignedBuffer<float> patches_;
  const AlignedBuffer<float> carried_;
  const AlignedBuffer<float> norms_;
  const AlignedBuffer<float> cubes_;
  const AlignedBuffer<float> across_;
  const AlignedBuffer<float> strip_;
  Box band_;  // Its height is the tiles' step.
};

}  // namespace

void ComputePatchMaps(std::span<const PatchTemplate> patches, const PatchPlanes& planes,
                      const Box& image, const Box& windows, const Take& take) {
  std::vector<Map> maps;
  for (size_t index = 0; index < patches.size(); ++index) {
    const Map map = PlanMap(patches[index], index, image, windows);
    if (map.patch != nullptr) maps.push_back(map);
  }
  std::ranges::sort(maps, {}, [](const Map& map) {
    return std::tuple(map.patch->filter, map.side(), map.index);
  });
  const auto kind = [](const Map& map) {
    return std::pair(map.patch->filter, -TileStep(map.side()));
  };
  BatchRunner runner(planes, windows.width, take);
  for (std::span<const Map> rest = maps; !rest.empty();) {
    const int alike = std::ranges::ssize(std::ranges::equal_range(rest, kind(rest[0]), {}, kind));
    const int count = CeilDiv(alike, CeilDiv(alike, kMaxBatch));
    if (!runner.Run(rest.first(count))) return;
    rest = rest.subspan(count);
  }
}

}  // namespace cascade
