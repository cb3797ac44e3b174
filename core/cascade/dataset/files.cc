#include "cascade/dataset/files.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <set>
#include <system_error>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"

namespace cascade {
namespace {

namespace fs = std::filesystem;

using File = std::unique_ptr<FILE, decltype([](FILE* file) { std::fclose(file); })>;

absl::Status SystemError(int number = errno) {
  return {absl::ErrnoToStatusCode(number), std::generic_category().message(number)};
}

bool IsClutter(const std::string& name) {
  return name.starts_with('.') || name == "__MACOSX" || name == "Thumbs.db" ||
         name == "desktop.ini";
}

// A cut-off JPEG is the commonest bad file, and only one that ends oddly needs decoding to tell.
absl::StatusOr<ImageHeader> ReadHeaderOfWholeImage(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xD8") && !bytes.ends_with("\xFF\xD9")) {
    CASCADE_RETURN_IF_ERROR(DecodeImage(bytes).status());
  }
  return ReadImageHeader(bytes);
}

void SortByBytes(std::vector<fs::path>& paths) {
  std::ranges::sort(paths, {}, [](const fs::path& path) -> auto& { return path.native(); });
}

}  // namespace

absl::StatusOr<std::string> ReadFile(const fs::path& path, size_t max_bytes) {
  const File file(std::fopen(path.c_str(), "rbe"));
  struct stat status{};
  if (file == nullptr || fstat(fileno(file.get()), &status) != 0) return SystemError();
  std::string bytes;
  // One byte more than expected shows the end in a single read; a pipe's size is not known.
  for (size_t size = status.st_size; size <= max_bytes;) {
    const size_t filled = bytes.size();
    bytes.resize(std::min(std::max(size, 2 * filled), max_bytes) + 1);
    size = filled + std::fread(bytes.data() + filled, 1, bytes.size() - filled, file.get());
    if (std::ferror(file.get()) != 0) return SystemError();
    if (std::feof(file.get()) != 0) {
      bytes.resize(size);
      return bytes;
    }
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the file is larger than the limit of ", max_bytes, " bytes"));
}

absl::Status WriteFile(const fs::path& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "wbe"));
  if (file == nullptr ||
      (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) != 1) ||
      std::fflush(file.get()) != 0) {
    return SystemError();
  }
  return absl::OkStatus();
}

absl::StatusOr<ImageHeader> ReadImageFileHeader(const fs::path& path) {
  constexpr uintmax_t kCheaperToRead = 64 << 10;
  std::error_code error;
  const uintmax_t size = fs::file_size(path, error);
  if (error) return SystemError(error.value());
  if (size <= kCheaperToRead) {
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
    return ReadHeaderOfWholeImage(bytes);
  }
  // Mapped, because a header has no fixed length and some formats keep it at the end.
  const File file(std::fopen(path.c_str(), "rbe"));
  if (file == nullptr) return SystemError();
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) return SystemError();
  absl::StatusOr<ImageHeader> result =
      ReadHeaderOfWholeImage({static_cast<const char*>(start), size});
  munmap(start, size);
  return result;
}

absl::StatusOr<std::vector<fs::path>> ListFiles(const fs::path& folder) {
  std::vector<fs::path> files;
  std::set<fs::path> visited;
  for (std::set<fs::path> pending{folder}; !pending.empty();) {
    const fs::path current = pending.extract(pending.begin()).value();
    try {
      if (!visited.insert(fs::canonical(current)).second) continue;
      for (const fs::directory_entry& entry : fs::directory_iterator(current)) {
        if (IsClutter(entry.path().filename())) continue;
        std::error_code broken_link;  // Listed, so that whoever reads it reports it.
        if (entry.is_directory(broken_link)) {
          pending.insert(entry.path());
        } else if (!entry.is_other(broken_link)) {
          files.push_back(entry.path());
        }
      }
    } catch (const fs::filesystem_error& error) {
      absl::Status cause = SystemError(error.code().value());
      if (current == folder) return cause;
      return absl::Status(cause.code(), absl::StrCat(current.native(), ": ", cause.message()));
    }
  }
  SortByBytes(files);
  return files;
}

absl::StatusOr<std::vector<fs::path>> ListImages(const fs::path& folder) {
  CASCADE_ASSIGN_OR_RETURN(std::vector<fs::path> files, ListFiles(folder));
  std::erase_if(files, [](const fs::path& file) { return !HasImageExtension(file); });
  return files;
}

std::string Extension(const fs::path& path) {
  return absl::AsciiStrToLower(path.extension().native());
}

bool HasImageExtension(const fs::path& path) {
  static constexpr std::string_view kExtensions[] = {
      ".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif",  ".tiff",
      ".bmp", ".pgm",  ".ppm", ".pnm",  ".pbm", ".heic", ".heif", ".avif"};
  return std::ranges::count(kExtensions, Extension(path)) != 0;
}

}  // namespace cascade
