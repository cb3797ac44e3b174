#pragma once

#include <vector>

#include "cascade/base/stop_check.h"
#include "cascade/detect/detect.h"

namespace cascade {

// Merges windows as cv::groupRectangles does with a tolerance of 0.2, in time near linear in their
// number: chains of similar windows form a group, whose box is their mean. Groups of at most
// `min_neighbors` windows are dropped, as are those inside a stronger one. A group's score is the
// sum of its windows' scores. Boxes start at 0 or more. Gives nothing once `stop` says so.
std::vector<Detection> GroupWindows(std::vector<Detection> windows, int min_neighbors,
                                    const StopCheck& stop = {});

}  // namespace cascade
