#pragma once

#include <absl/status/statusor.h>

#include "cascade/dataset/dataset.h"
#include "cascade/image/image.h"

// What the report and the panels do with pixels. Colour is RGB.
namespace cascade {

// `region` of the image at another size. Where it overhangs, the edge is repeated.
Image CutOut(ImageView image, const Box& region, Size size);

// Where `box` lies in CutOut(image, region, size).
Box BoxInCutOut(const Box& box, const Box& region, Size size);

// `size` in proportion, so that it just fits `bounds`.
Size Fitted(Size size, Size bounds);

// Turns grey levels into colours from black through purple and orange to pale yellow.
Image HeatColours(ImageView grey);

// The mean in grey of some of the dataset's objects, each placed at `object` of an image of `size`.
absl::StatusOr<Image> MeanObject(const Dataset& dataset, const ItemReader& read, const Box& object,
                                 Size size);

}  // namespace cascade
