#include "cascadectl/command_list.h"

#include <map>

namespace cascade::cli {

Commands AllCommands() {
  Commands commands;
  AddDetect(commands);
  AddTrain(commands);
  AddEvaluate(commands);
  AddModel(commands);
  AddDatasetInspect(commands);
  AddDataset(commands);
  AddJob(commands);
  AddBench(commands);
  AddTraincascade(commands);
  AddCreatesamples(commands);
  AddHealth(commands);
  return commands;
}

std::string GroupSummary(const std::string& group) {
  const std::map<std::string, std::string> summaries = {
      {"dataset", "Check training data, and manage what was uploaded"},
      {"job", "List, follow and cancel training jobs"},
      {"model", "Import, export and manage models"},
  };
  return summaries.at(group);
}

}  // namespace cascade::cli
