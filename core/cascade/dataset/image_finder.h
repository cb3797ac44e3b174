#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace cascade {

// The folder that holds a file or folder, by name where the path shows it. Empty is the working
// directory.
std::filesystem::path Parent(const std::filesystem::path& path);

// Finds the image that a label file names, by the rules in docs/formats.md. Thread-safe.
class ImageFinder {
 public:
  // `written` is the path as it stands in the file `labels`.
  std::optional<std::filesystem::path> Find(const std::filesystem::path& labels,
                                            std::string written);

  // The last resort: the only image of that name in `root` or up to two folders below it. A
  // relative path with folders of its own is not searched for, as it would find a namesake.
  std::optional<std::filesystem::path> Search(const std::filesystem::path& root,
                                              std::string written);

 private:
  // A folder's entries by their folded names; images also by their folded stems.
  struct Listing {
    std::multimap<std::string, std::string> names;
    std::multimap<std::string, std::string> stems;
    std::vector<std::string> folders;
  };

  const Listing& List(const std::filesystem::path& folder);
  const std::vector<std::filesystem::path>& UsualFolders(const std::filesystem::path& labels);
  std::optional<std::filesystem::path> MatchLoosely(std::filesystem::path folder,
                                                    const std::filesystem::path& relative);

  std::mutex mutex_;  // Guards the maps, whose values never change.
  std::map<std::string, Listing> listings_;
  std::map<std::string, std::vector<std::filesystem::path>> usual_folders_;
};

}  // namespace cascade
