#pragma once

#include <string>
#include <vector>

#include "cascade/boost/random.h"
#include "cascade/train/progress_meter.h"
#include "cascade/train/soft/family.h"
#include "cascade/train/soft/soft_plan.h"
#include "cascade/train/variants.h"

// From the examples in the data to positive samples.
namespace cascade {

// How a window is laid over a picture.
struct Pose {
  double x = 0;  // Of the object's centre.
  double y = 0;
  double scale = 1;    // Pixels of the picture to one of the window.
  double stretch = 1;  // Widens the window and flattens it.
  double angle = 0;
  double shear = 0;  // Slants the window.
  bool mirrored = false;
  // Below 1, the window has only so much detail, as a smaller object has once it is enlarged.
  double detail = 1;
};

// Centred on the box, with its area; in the paper's recipe, so that the box just fits.
Pose PlainPose(const Example& example, const SoftPlan& plan);

// Where a point of the picture lies in the window.
Point InWindow(Point point, const Pose& pose, const ModelSpec& spec);

WindowPixels CutWindow(const Example& example, const Pose& pose, const ModelSpec& spec, int apron);

// One window in three loses its colour, so that a colour model learns the shape too, and works on
// grey pictures.
inline bool KeepsColour(Random& random) { return random.Below(3) != 0; }

struct Positives {
  std::vector<Sample> samples;
  size_t not_held_back = 0;  // These come first.
};

// As many as the settings ask for, varied as they say. Lists the boxes that were left out.
absl::StatusOr<Positives> MakeSoftPositives(const SoftPlan& plan, const SoftFamily& family,
                                            Pictures& pictures, ProgressMeter& meter,
                                            std::vector<std::string>& warnings);

}  // namespace cascade
