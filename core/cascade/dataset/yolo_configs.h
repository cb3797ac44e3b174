#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "cascade/dataset/problems.h"
#include "cascade/dataset/yolo.h"

namespace cascade {

// Finds the data.yaml or the list of classes that belongs to a folder, and reads each once.
class YoloConfigs {
 public:
  // What is wrong with a file goes to `errors`.
  explicit YoloConfigs(Problems& errors) : errors_(errors) {}

  YoloConfig Read(const std::filesystem::path& file);

  // The first in the folder itself that names any classes.
  const std::optional<YoloConfig>& In(const std::filesystem::path& folder);

  // The one for a folder of labels, which may be as deep as ROOT/labels/train. It may be empty.
  const YoloConfig& Above(std::filesystem::path folder);

 private:
  Problems& errors_;
  std::map<std::filesystem::path, std::optional<YoloConfig>> by_folder_;
  YoloConfig none_;
};

}  // namespace cascade
