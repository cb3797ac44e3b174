#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/image/decode.h"

// The user's files. Errors give the cause and leave naming the path to the caller.
namespace cascade {

// All of a file or a pipe. More than `max_bytes` is INVALID_ARGUMENT.
CASCADE_EXPORT absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path,
                                                    size_t max_bytes = size_t{1} << 30);

// Creates or replaces a file. The folder must exist.
CASCADE_EXPORT absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes);

// Reads little more of a large file than its header, yet fails for a JPEG or PNG that is cut off.
CASCADE_EXPORT absl::StatusOr<ImageHeader> ReadImageFileHeader(const std::filesystem::path& path);

// The files in and below a folder, in the order of their paths' bytes. Links are followed, each
// folder once. What systems leave lying about is skipped: hidden files and folders, __MACOSX,
// Thumbs.db and desktop.ini.
CASCADE_EXPORT absl::StatusOr<std::vector<std::filesystem::path>> ListFiles(
    const std::filesystem::path& folder);

// Those of ListFiles that have an image's extension.
CASCADE_EXPORT absl::StatusOr<std::vector<std::filesystem::path>> ListImages(
    const std::filesystem::path& folder);

// With its dot, in lower case.
CASCADE_EXPORT std::string Extension(const std::filesystem::path& path);

// True also for photo formats that we do not read, such as HEIC, so that they get an error rather
// than being passed over.
CASCADE_EXPORT bool HasImageExtension(const std::filesystem::path& path);

}  // namespace cascade
