#include "server/store/data_folder.h"

#include <sys/file.h>

#include <cerrno>

#include <absl/strings/str_cat.h>

namespace cascade::server {

namespace fs = std::filesystem;

absl::StatusOr<std::shared_ptr<FILE>> LockDataFolder(const fs::path& folder) {
  const std::string about = absl::StrCat("cannot use the data folder ", folder.native());
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return absl::ErrnoToStatus(error.value(), about);
  FILE* opened = std::fopen((folder / "lock").c_str(), "ae");
  if (opened == nullptr) return absl::ErrnoToStatus(errno, about);
  std::shared_ptr<FILE> file(opened, std::fclose);
  if (flock(fileno(opened), LOCK_EX | LOCK_NB) == 0) return file;
  if (errno != EWOULDBLOCK) return absl::ErrnoToStatus(errno, about);
  return absl::FailedPreconditionError(
      absl::StrCat(about, ": another cascaded is using it; stop that one, or set --data-dir"));
}

}  // namespace cascade::server
