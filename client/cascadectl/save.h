#pragma once

#include <filesystem>
#include <string_view>

#include <absl/status/status.h>

#include "cascade/image/image.h"

// Writes results into users' files. Missing folders are made, and errors name the file.
namespace cascade::cli {

absl::Status SaveFile(const std::filesystem::path& path, std::string_view bytes);

// A JPEG if the name says so, and otherwise a PNG.
absl::Status SavePicture(const std::filesystem::path& path, ImageView image);

// Whether the name ends in .jpg, .jpeg or .png.
bool NamesJpegOrPng(const std::filesystem::path& path);

}  // namespace cascade::cli
