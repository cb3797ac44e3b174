#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "cascade/base/geometry.h"

// The feature families. Boxes are in pixels of the model's window.
namespace cascade {

struct WeightedBox {
  Box box;
  float weight = 0;

  bool operator==(const WeightedBox&) const = default;
};

// The weighted sum of the pixels in one to three boxes, divided by the window's norm: over the
// window less a border of one pixel, sqrt(area * sum of squares - sum * sum).
// A tilted box is turned by 45 degrees about its top corner (x, y): its width runs down to the
// right and its height down to the left.
struct HaarFeature {
  std::vector<WeightedBox> boxes;
  bool tilted = false;

  bool operator==(const HaarFeature&) const = default;
};

// A code from 0 to 255 over a grid of 3x3 cells, of which `cell` is the top left. Each outer cell
// gives a bit, set if its sum is at least the centre's: clockwise from the top left, high bit
// first.
struct LbpFeature {
  Box cell;

  bool operator==(const LbpFeature&) const = default;
};

inline constexpr int kHogDirections = 9;

// One direction's share of the gradient in a block of 2x2 cells, of which `cell` is the top left.
// `component` is 9 * (the cell, counted by rows) + (one of nine directions).
struct HogFeature {
  Box cell;
  int component = 0;

  bool operator==(const HogFeature&) const = default;
};

// What a patch is cut from and compared with. Each is the absolute response to a 3x3 kernel,
// smoothed with 1-2-1 on both axes.
enum class PatchFilter { kGrey, kSobelX, kSobelY, kLaplacian };
inline constexpr int kPatchFilters = 4;
inline constexpr int kMaxPatchSide = 31;
inline constexpr int kMaxPatchBlur = 8;
inline constexpr int kMaxPatchNorm = 16384;

// How much the filtered image resembles a fragment of an example near one place: their normalised
// cross-correlation, cubed, and averaged round the patch's centre with the weights
// exp(-k * k / (blur * blur)) for k from -blur to blur on each axis. From -1 to 1.
struct PatchFeature {
  PatchFilter filter = PatchFilter::kGrey;
  Box box;  // A square with an odd side, whose centre lies in the window.
  int blur = 0;
  // By rows. They sum to 0, and their Euclidean norm is at most kMaxPatchNorm.
  std::vector<int16_t> pixels;

  bool operator==(const PatchFeature&) const = default;
};

// Channels have a value from 0 to 255 for each cell of 2x2 pixels.
inline constexpr int kCellSide = 2;
inline constexpr int kLumaChannel = 0;
inline constexpr int kGradientChannel = 1;   // Its size, against that of the gradients round it.
inline constexpr int kDirectionChannel = 2;  // Six: the same, for 0, 30, ... 150 degrees.
inline constexpr int kContrastChannel = 8;   // The luma against its surroundings.
inline constexpr int kChromaChannel = 9;     // Two: Cr and Cb.
inline constexpr int kChannels = 11;
inline constexpr int kMaxChannelTreeDepth = 4;

// Counted in cells.
struct Cell {
  int x = 0;
  int y = 0;

  bool operator==(const Cell&) const = default;
};

// A channel's value in one cell, or the difference of two, which is cut off at -128 and 127.
struct ChannelFeature {
  int channel = 0;
  Cell cell;
  std::optional<Cell> minus;

  bool operator==(const ChannelFeature&) const = default;
};

using Features =
    std::variant<std::vector<HaarFeature>, std::vector<LbpFeature>, std::vector<HogFeature>,
                 std::vector<PatchFeature>, std::vector<ChannelFeature>>;

// In the order of the alternatives of Features.
enum class FeatureFamily { kHaar, kLbp, kHog, kPatches, kChannels };

// The families that are not OpenCV's are soft cascades: a window's sum runs on through the stages.
constexpr bool IsSoft(FeatureFamily family) { return family >= FeatureFamily::kPatches; }

// std::visit for features that are known to be Haar, LBP or HOG.
template <class Visitor>
auto VisitStaged(Visitor visitor, const Features& features) {
  if (const auto* haar = std::get_if<std::vector<HaarFeature>>(&features)) return visitor(*haar);
  if (const auto* lbp = std::get_if<std::vector<LbpFeature>>(&features)) return visitor(*lbp);
  return visitor(std::get<std::vector<HogFeature>>(features));
}

}  // namespace cascade
