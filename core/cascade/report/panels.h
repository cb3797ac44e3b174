#pragma once

#include <span>

#include "cascade/base/export.h"
#include "cascade/detect/detect.h"
#include "cascade/detect/margin_map.h"
#include "cascade/image/image.h"

namespace cascade {

// The longest side of a panel. A margin map need not be larger.
inline constexpr int kPanelSide = 720;

// An RGB sheet of four panels: the RGB image, its margin map, the map thresholded, and the boxes.
// The map covers the whole image, at any size.
CASCADE_EXPORT Image DrawPanels(ImageView rgb, const MarginMap& map,
                                std::span<const Detection> detections);

}  // namespace cascade
