#include "cascadectl/save.h"

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/image/encode.h"
#include "cascadectl/command.h"

namespace cascade::cli {
namespace {

namespace fs = std::filesystem;

bool NamesJpeg(const fs::path& path) {
  return Extension(path) == ".jpg" || Extension(path) == ".jpeg";
}

}  // namespace

absl::Status SaveFile(const fs::path& path, std::string_view bytes) {
  std::error_code reported_by_write;
  fs::create_directories(path.parent_path(), reported_by_write);
  return AboutFile(path, WriteFile(path, bytes));
}

absl::Status SavePicture(const fs::path& path, ImageView image) {
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes,
                           NamesJpeg(path) ? EncodeJpeg(image) : EncodePng(image));
  return SaveFile(path, bytes);
}

bool NamesJpegOrPng(const fs::path& path) { return NamesJpeg(path) || Extension(path) == ".png"; }

}  // namespace cascade::cli
