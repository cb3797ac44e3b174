#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/v1/detection.pb.h"

// What `detect` makes of the server's answers: JSON, a table or pictures.
namespace cascade::cli {

struct InputImage {
  std::filesystem::path path;
  std::filesystem::path name;  // Its path below the folder that the user named, or its file name.
};

// The files named, with each folder replaced by the images in and below it, but for those in
// `skipped_folders`.
absl::StatusOr<std::vector<InputImage>> ExpandFolders(
    const std::vector<std::filesystem::path>& paths,
    const std::vector<std::filesystem::path>& skipped_folders = {});

// A line of `detect --json`.
std::string ResultJson(const std::filesystem::path& image,
                       const absl::StatusOr<v1::DetectResponse>& result);

// The image's name and size, and under it a table of its detections.
void PrintResult(const std::filesystem::path& image, const v1::DetectResponse& response);

// Where in `folder` to draw each image. No two are the same, and none is one of the images.
std::vector<std::filesystem::path> PlanDrawings(const std::vector<InputImage>& images,
                                                const std::filesystem::path& folder);

// Writes the encoded image, with its detections, as the JPEG or PNG file `target`. Thread-safe.
absl::Status Draw(std::string_view encoded, const v1::DetectResponse& response,
                  const std::filesystem::path& target);

}  // namespace cascade::cli
