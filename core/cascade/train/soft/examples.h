#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cascade/boost/random.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/soft/family.h"
#include "cascade/train/soft/pictures.h"

// From the examples in the data to positive samples.
namespace cascade {

// An object of a photo, or a whole crop.
struct Example {
  size_t index = 0;  // Among all of the plan's examples.
  size_t item = 0;
  const ScanImage& picture;
  Box box;
  std::span<const Point> outline;
  bool is_crop = false;
  bool held_back = false;
};

// Visits, in parallel, the examples whose index is `wanted`. Fails as Pictures::ForEach does.
absl::Status ForEachExample(const SoftPlan& plan, Pictures& pictures,
                            const std::function<bool(size_t)>& wanted,
                            const std::function<void(const Example&)>& visit,
                            const std::function<void(size_t)>& on_progress = {});

// Whether the model's shape could match the example's box at all.
bool Fits(const Example& example, const SoftPlan& plan);

// Collects the examples that do not fit, for the user to hear of.
class OddBoxes {
 public:
  OddBoxes(const SoftPlan& plan, const Pictures& pictures)
      : plan_(plan), pictures_(pictures), places_(plan.examples) {}

  // True if the example is to be left out. Threads may ask about different ones at once.
  bool Takes(const Example& example);
  void List(std::vector<std::string>& warnings) &&;

 private:
  const SoftPlan& plan_;
  const Pictures& pictures_;
  std::vector<std::string> places_;
};

// How a window is laid over a picture.
struct Pose {
  double x = 0;  // Of the object's centre.
  double y = 0;
  double scale = 1;    // Pixels of the picture to one of the window.
  double stretch = 1;  // Widens the window and flattens it.
  double angle = 0;
  bool mirrored = false;
  // Below 1, the window has only so much detail, as a smaller object has once it is enlarged.
  double detail = 1;
};

// Centred on the box, with its area; in the paper's recipe, so that the box just fits.
Pose PlainPose(const Example& example, const SoftPlan& plan);

// Where a point of the picture lies in the window.
Point InWindow(Point point, const Pose& pose, const ModelSpec& spec);

WindowPixels CutWindow(const Example& example, const Pose& pose, const ModelSpec& spec, int apron);

// One window in eight loses its colour, so that a colour model also works on grey pictures.
inline bool KeepsColour(Random& random) { return random.Below(8) != 0; }

struct Positives {
  std::vector<Sample> samples;
  size_t not_held_back = 0;  // These come first.
};

// As many as the settings ask for, varied as they say. Lists the boxes that were left out.
absl::StatusOr<Positives> MakeSoftPositives(const SoftPlan& plan, const SoftFamily& family,
                                            Pictures& pictures, ProgressMeter& meter,
                                            std::vector<std::string>& warnings);

}  // namespace cascade
