#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/model/features.h"

namespace cascade {

// A split. An LBP code c goes left if bit c % 32 of subset[c / 32] is set; any other feature goes
// left if its value is below `threshold`.
struct Node {
  int feature = 0;  // An index into the model's features.
  float threshold = 0;
  std::array<uint32_t, 8> subset{};
  // A child above 0 is a later node of the same tree; any other is the leaf at -child.
  int left = 0;
  int right = -1;

  bool operator==(const Node&) const = default;
};

// nodes[0] is the root, and there is one leaf more than there are nodes.
struct Tree {
  std::vector<Node> nodes;
  std::vector<float> leaves;

  bool operator==(const Tree&) const = default;
};

// The most splits on a path through a valid tree.
CASCADE_EXPORT int Depth(const Tree& tree);

// A window passes if the sum of its leaves reaches PassMark(): those of this stage or, in a soft
// cascade, those of all stages so far.
struct Stage {
  std::vector<Tree> trees;
  float threshold = 0;
  // Only where stages branch: the earlier stage that leads to this one, or -1 for none. Unset, it
  // is the stage before. A window is accepted if it passes a whole path to a stage that leads
  // nowhere.
  std::optional<int> parent;

  // A little below the threshold, as in OpenCV, so that the sample which set it passes.
  float PassMark() const { return threshold - 1e-5F; }
  bool operator==(const Stage&) const = default;
};

// How a soft cascade is scanned, and how its windows become boxes.
struct SoftScan {
  Box object;                  // Where the object lies, from the window's top left.
  float scale_factor = 1.09F;  // From one scale to the next.
  // The scales scanned when no sizes are asked for, in pixels of the image to one of the window.
  float min_scale = 1;
  float max_scale = 0;  // 0 sets no limit.
  float overhang = 0;   // The share of the object that may lie outside the image, on each axis.
  // Above 0, boxes are the peaks of the map of accepted windows, smoothed by a Hamming window of so
  // many taps. Otherwise they are the best windows, which suppress those that they overlap.
  int hamming_taps = 0;

  bool operator==(const SoftScan&) const = default;
};

// What a model is made of, before validation.
struct ModelSpec {
  Size window;
  Features features;
  std::vector<Stage> stages;       // With none, every window passes: where training starts.
  std::optional<SoftScan> scan;    // Set for the soft families, and for no other.
  std::string label;               // What the model finds; may be empty.
  std::optional<float> min_score;  // The default threshold for detections.

  bool operator==(const ModelSpec&) const = default;
};

// Limits, far above any published cascade, that bound the memory and the work of a scan.
inline constexpr int kMinWindowSide = 3;
inline constexpr int kMaxWindowSide = 1024;
inline constexpr int kMaxStages = 1000;
inline constexpr int kMaxTreeNodes = 4095;
inline constexpr int kMaxModelNodes = 100'000;  // Features too.
inline constexpr float kMinScale = 0.125F;      // An image is enlarged at most eight times.
inline constexpr int kMaxLabelBytes = 256;

// A valid, immutable model. Copies share their data, and any thread may read them.
class CASCADE_EXPORT Model {
 public:
  // Fails with INVALID_ARGUMENT, naming the stage, tree or feature at fault.
  static absl::StatusOr<Model> Create(ModelSpec spec);

  const ModelSpec& spec() const { return *spec_; }
  Size window() const { return spec_->window; }
  // Where the object lies, from the window's top left.
  Box object() const {
    return spec_->scan ? spec_->scan->object : Box{0, 0, window().width, window().height};
  }
  FeatureFamily family() const { return static_cast<FeatureFamily>(spec_->features.index()); }

 private:
  explicit Model(std::shared_ptr<const ModelSpec> spec) : spec_(std::move(spec)) {}

  std::shared_ptr<const ModelSpec> spec_;
};

}  // namespace cascade
