#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cascade/dataset/labels.h"
#include "cascade/dataset/problems.h"

namespace cascade {

// The option under which the user gave a path.
enum class Role { kData, kPositives, kNegatives };

// What a path that the user gave stands for, before any image is opened.
struct Survey {
  std::filesystem::path root;  // The folder in which a missing image may be searched for.
  std::vector<LabelFile> label_files;
  // Those in the folder, whether or not a label file names them.
  std::vector<std::filesystem::path> images;
  std::vector<std::filesystem::path> vecs;
  // Set for YOLO, whose backgrounds have no label file.
  bool unlabelled_are_backgrounds = false;
  Findings findings;
};

// Recognises a file or folder, and reads its label files in parallel.
Survey SurveyPath(const std::filesystem::path& path, Role role);

}  // namespace cascade
