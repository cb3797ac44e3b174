#pragma once

#include "cascade/base/geometry.h"
#include "cascade/boost/random.h"
#include "cascade/train/soft/family.h"

namespace cascade {

// Gives a positive, each by chance, the flaws that unseen objects will have: something in front of
// it, other light, another sharpness, noise. A few hundred examples show too few of them, and trees
// that never met one reject such an object outright. `object` is its place in the window.
void Wear(const Box& object, Random& random, WindowPixels& pixels);

}  // namespace cascade
