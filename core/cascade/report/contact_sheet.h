#pragma once

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/dataset/load.h"
#include "cascade/image/image.h"

namespace cascade {

// An RGB picture by which to check a dataset: photos with their boxes (objects green, ignored
// regions amber), and below them the examples cut out. Of a large dataset it shows an even spread.
CASCADE_EXPORT absl::StatusOr<Image> DrawContactSheet(const LoadedDataset& loaded);

}  // namespace cascade
