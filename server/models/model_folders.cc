#include "server/models/model_folders.h"

#include <sys/stat.h>

#include <optional>
#include <tuple>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/model/xml.h"
#include "cascade/wire/text.h"
#include "server/store/model_store.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

namespace fs = std::filesystem;

// Differs once a file was written or replaced, also by a copy that keeps its time.
using Stamp = std::tuple<ino_t, off_t, time_t, int64_t>;

std::optional<Stamp> StampOfRegularFile(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Stamp{status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

absl::StatusOr<ModelFolders::Loaded> Load(const std::string& name, const fs::path& path) {
  CASCADE_ASSIGN_OR_RETURN(std::string xml, ReadFile(path, kMaxModelBytes));
  CASCADE_ASSIGN_OR_RETURN(const Model model, ReadModelXml(xml));
  v1::Model facts = DescribeModel(model, xml);
  facts.set_name(name);
  return ModelFolders::Loaded{std::make_shared<ServedModel>(facts, Scanner(model)),
                              std::make_shared<std::string>(std::move(xml))};
}

}  // namespace

// One state of one file.
class ModelFolders::File {
 public:
  File(std::string name, fs::path path, Stamp stamp, std::shared_ptr<File> previous)
      : name_(std::move(name)),
        path_(std::move(path)),
        stamp_(std::move(stamp)),
        previous_(std::move(previous)) {}

  const Stamp& stamp() const { return stamp_; }

  const absl::StatusOr<Loaded>& Get() {
    std::call_once(once_, [this] {
      loaded_ = Load(name_, path_);
      if (!loaded_.ok()) KeepPrevious();
      previous_.reset();
    });
    return loaded_;
  }

 private:
  void KeepPrevious() {
    const std::string cause(loaded_.status().message());
    Log(LogLevel::kWarning, "bad_model_file", {{"file", path_}, {"error", cause}});
    if (previous_ != nullptr && previous_->Get().ok()) {
      loaded_ = previous_->Get();
    } else {
      loaded_ = absl::FailedPreconditionError(
          absl::StrCat("the server's file for the model ", name_, " is broken: ", cause));
    }
  }

  const std::string name_;
  const fs::path path_;
  const Stamp stamp_;
  std::shared_ptr<File> previous_;
  std::once_flag once_;
  absl::StatusOr<Loaded> loaded_;
};

void ModelFolders::Refresh(std::chrono::milliseconds time_to_read) {
  const auto deadline = std::chrono::steady_clock::now() + time_to_read;
  Files files;
  for (const ModelFolder& folder : folders_) {
    std::error_code error;
    for (fs::directory_iterator entry(folder.path, error), end; !error && entry != end;
         entry.increment(error)) {
      const fs::path& path = entry->path();
      const std::string name = wire::ValidUtf8(path.stem().native());
      if (Extension(path) != ".xml" || name.starts_with('.') || files.contains(name)) continue;
      const std::optional<Stamp> stamp = StampOfRegularFile(path);
      if (!stamp) continue;
      std::shared_ptr<File> file = Find(name);
      if (file == nullptr || file->stamp() != *stamp) {
        file = std::make_shared<File>(name, path, *stamp, file);
      }
      if (!folder.lazy && std::chrono::steady_clock::now() < deadline) file->Get().IgnoreError();
      files.emplace(name, file);
    }
  }
  const std::lock_guard lock(mutex_);
  files_.swap(files);
}

std::vector<std::string> ModelFolders::Names() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, file] : files_) names.push_back(name);
  return names;
}

absl::StatusOr<ModelFolders::Loaded> ModelFolders::Get(const std::string& name) const {
  const std::shared_ptr<File> file = Find(name);
  if (file == nullptr) return absl::NotFoundError("no such file");
  return file->Get();
}

std::shared_ptr<ModelFolders::File> ModelFolders::Find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  const auto found = files_.find(name);
  return found == files_.end() ? nullptr : found->second;
}

}  // namespace cascade::server
