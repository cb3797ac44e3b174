#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cascade/dataset/labels.h"
#include "cascade/dataset/problems.h"

namespace cascade {

// What a data.yaml or a classes.txt says.
struct YoloConfig {
  std::filesystem::path path;
  std::map<std::string, std::string> names;  // By class number; empty if the file gives none.
  // The folders or lists of the training split, as written, under the root that the file names.
  std::vector<std::filesystem::path> train;
  int train_line = 0;
};

bool IsYaml(const std::filesystem::path& path);

// Whether the name is that of a plain list of classes, such as classes.txt or obj.names.
bool IsClassList(const std::filesystem::path& path);

// Either kind of file, told apart by `path`.
YoloConfig ParseYoloConfig(std::string_view text, const std::filesystem::path& path,
                           Problems& errors);

// Replaces the class numbers of a YOLO label file with their names.
void NameClasses(const YoloConfig& config, LabelFile& file);

}  // namespace cascade
