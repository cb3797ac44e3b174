#pragma once

#include <vector>

#include "cascade/dataset/dataset.h"
#include "cascade/dataset/entries.h"
#include "cascade/dataset/problems.h"
#include "cascade/image/decode.h"

namespace cascade {

// Turns the shapes that the labels give an image into objects, each once: in whole pixels of the
// upright image, with their corners in order, and cut to its edges. With `keep_overhang` they may
// reach one image size beyond those.
std::vector<Object> PlaceObjects(const Entry& entry, const ImageHeader& image, Findings& findings,
                                 bool keep_overhang = false);

}  // namespace cascade
