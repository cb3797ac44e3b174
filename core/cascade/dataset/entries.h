#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cascade/dataset/dataset.h"
#include "cascade/dataset/labels.h"
#include "cascade/dataset/problems.h"
#include "cascade/dataset/survey.h"

namespace cascade {

// What one label file says of an image in one place.
struct Mention {
  std::filesystem::path labels;
  Role role = Role::kData;
  Record record;
};

// A file of the dataset, with all that is said of it.
struct Entry {
  std::filesystem::path path;
  ItemKind kind = ItemKind::kPhoto;
  std::vector<Mention> mentions;
};

// The files of a dataset, each once, in the order in which they are first named.
class EntryList {
 public:
  // Adds what a path that the user gave stands for, finding the images that its labels name.
  void AddPath(const std::filesystem::path& path, Role role);

  std::vector<Entry> entries;
  std::set<std::string> formats;
  Findings findings;

 private:
  void AddLabelled(Survey& survey, Role role, std::set<std::string>& named);
  void AddUnlabelled(const std::filesystem::path& path, const Survey& survey, Role role,
                     const std::set<std::string>& named);
  Entry& Add(const std::filesystem::path& path, ItemKind kind);
  std::string Key(const std::filesystem::path& path) const;

  std::filesystem::path working_directory_;
  std::map<std::string, size_t> index_;
};

}  // namespace cascade
