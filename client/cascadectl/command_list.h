#pragma once

#include <string>
#include <vector>

#include "cascadectl/command.h"

namespace cascade::cli {

using Commands = std::vector<Command>;

// Every command, in the order of --help.
Commands AllCommands();

// The line of --help for a group such as "model".
std::string GroupSummary(const std::string& group);

// Each is defined in the file of its name.
void AddBench(Commands& commands);
void AddCreatesamples(Commands& commands);
void AddDataset(Commands& commands);
void AddDatasetInspect(Commands& commands);
void AddDetect(Commands& commands);
void AddEvaluate(Commands& commands);
void AddHealth(Commands& commands);
void AddJob(Commands& commands);
void AddModel(Commands& commands);
void AddTrain(Commands& commands);
void AddTraincascade(Commands& commands);

}  // namespace cascade::cli
