#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/models/served_model.h"

namespace cascade::server {

struct ModelFolder {
  std::filesystem::path path;
  // Reads each file when it is first asked for, rather than when it is first seen.
  bool lazy = false;
};

// Serves the .xml files of some folders under their stems. Where two have the same stem, the
// earlier folder wins. A name is only ever looked up, never made into a path. Thread-safe.
class ModelFolders {
 public:
  struct Loaded {
    ServedModelPtr model;
    std::shared_ptr<const std::string> xml;
  };

  explicit ModelFolders(std::vector<ModelFolder> folders) : folders_(std::move(folders)) {}

  // Takes up new, changed and removed files. A changed file that is broken leaves the model that
  // it held before in service. Files that it has no time to read are read when they are asked
  // for, or at a later call. For one thread at a time.
  void Refresh(std::chrono::milliseconds time_to_read = std::chrono::seconds(1));

  bool Has(const std::string& name) const { return Find(name) != nullptr; }
  std::vector<std::string> Names() const;

  // NOT_FOUND for an unknown name, and FAILED_PRECONDITION for a file that was never valid.
  absl::StatusOr<Loaded> Get(const std::string& name) const;

 private:
  class File;
  using Files = std::map<std::string, std::shared_ptr<File>>;

  std::shared_ptr<File> Find(const std::string& name) const;

  const std::vector<ModelFolder> folders_;
  mutable std::mutex mutex_;
  Files files_;
};

}  // namespace cascade::server
