#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cascade/boost/random.h"
#include "cascade/train/pictures.h"
#include "cascade/train/progress_meter.h"

// The examples in the data, and the variants of them that become positives, for every family.
namespace cascade {

// An object of a photo, or a whole crop.
struct Example {
  size_t index = 0;  // Among all of the plan's examples.
  size_t item = 0;
  const ScanImage& picture;
  Box box;
  std::span<const Point> outline;
  bool is_crop = false;
};

// Visits, in parallel, the examples whose index is `wanted`. Fails as Pictures::ForEach does.
absl::Status ForEachExample(const Plan& plan, Pictures& pictures,
                            const std::function<bool(size_t)>& wanted,
                            const std::function<void(const Example&)>& visit,
                            const std::function<void(size_t)>& on_progress = {});

// Whether the model's shape could match the example's box at all.
bool Fits(const Example& example, const Plan& plan);

// Collects the examples that do not fit, for the user to hear of.
class OddBoxes {
 public:
  OddBoxes(const Plan& plan, const Pictures& pictures)
      : plan_(plan), pictures_(pictures), places_(plan.examples) {}

  // True if the example is to be left out. Threads may ask about different ones at once.
  bool Takes(const Example& example);
  void List(std::vector<std::string>& warnings) &&;

 private:
  const Plan& plan_;
  const Pictures& pictures_;
  std::vector<std::string> places_;
};

// The picture that a distorted example is painted on, and its place there.
struct Canvas {
  Size size;
  Box object;
};

struct Variant {
  const Example& example;
  size_t slot = 0;  // In the stock.
  Random random;
  bool mirrored = false;
  bool repeated = false;         // An earlier slot shows this example the same way round.
  std::optional<Image> painted;  // With Augmentation::kDistort; not yet mirrored.
};

// Visits, in parallel, a variant for each slot of the plan's stock whose example is of use: all
// examples once, then all again, and so on. Lists the boxes that were left out. Fails as
// Pictures::ForEach does.
absl::Status ForEachVariant(const Plan& plan, Pictures& pictures, const Canvas& canvas,
                            ProgressMeter& meter, std::vector<std::string>& warnings,
                            const std::function<void(Variant)>& visit);

}  // namespace cascade
