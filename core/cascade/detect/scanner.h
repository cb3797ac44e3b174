#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/base/stop_check.h"
#include "cascade/detect/pyramid.h"
#include "cascade/image/image.h"
#include "cascade/model/model.h"

namespace cascade {

// A window that the model accepts.
struct Hit {
  int level = 0;  // An index into the levels scanned.
  int x = 0;      // The top left corner, in pixels of that level.
  int y = 0;
  float margin = 0;  // How clearly it passed. In a soft cascade, the sum of its leaves.

  bool operator==(const Hit&) const = default;
};

struct ScanOptions {
  // OpenCV's rule: after a window fails the first stage, the next one in its row is not tried.
  bool skip_after_rejection = true;
  // With more hits than this the scan fails with RESOURCE_EXHAUSTED.
  size_t max_hits = 1'000'000;
  // Above 0, only the best so many hits of each tile, some 50,000 windows, are kept.
  size_t best_per_tile = 0;
  // Ends the scan with CANCELLED.
  StopCheck stop;
};

// Takes the margins of a block of a level's windows, by rows. It is called on several threads.
using MarginSink =
    std::function<void(int level, const Box& windows, std::span<const float> margins)>;

class Kernel;
class ScanImage;

// Runs a model over the windows of images, vectorised, on the threads of the caller's pool.
// Serving and training both use it. Immutable, cheap to copy and thread-safe.
// A Haar model accepts no window whose grey values have a standard deviation of 10 or less.
class CASCADE_EXPORT Scanner {
 public:
  explicit Scanner(Model model);

  const Model& model() const { return model_; }

  // What to decode images to: grey, unless the model looks at colour. Any format can be scanned.
  PixelFormat pixel_format() const;

  // The hits in the order of level, row and column. The levels are some or all of a PlanPyramid
  // for this image and model.
  absl::StatusOr<std::vector<Hit>> Scan(ImageView image, std::span<const Level> levels,
                                        const ScanOptions& options = {}) const;

  absl::StatusOr<std::vector<Hit>> Scan(const ScanImage& image, std::span<const Level> levels,
                                        const ScanOptions& options = {}) const;

  // Gives every window's margin. A rejected one's is below all hits', and lower the earlier it
  // fell.
  absl::Status ScanMargins(ImageView image, std::span<const Level> levels, const StopCheck& stop,
                           const MarginSink& sink) const;

  // Whether the model accepts each of `windows`, grey images of exactly its window's size.
  std::vector<bool> Accepts(std::span<const ImageView> windows) const;

 private:
  Model model_;
  std::shared_ptr<const Kernel> kernel_;
};

}  // namespace cascade
