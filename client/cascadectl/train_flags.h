#pragma once

#include "cascade/train/options.h"
#include "cascadectl/command.h"

namespace cascade::cli {

// The flags of `train` that say how to train. The label is among the flags of the data.
void AddTrainFlags(Command& command, TrainOptions& options);

}  // namespace cascade::cli
