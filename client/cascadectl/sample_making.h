#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/geometry.h"
#include "cascade/dataset/load.h"
#include "cascade/image/image.h"
#include "cascade/train/options.h"

// The files of OpenCV's tools, and the work of `cascadectl createsamples`.
namespace cascade::cli {

// With the defaults of opencv_createsamples.
struct SampleOptions {
  std::filesystem::path picture;
  std::filesystem::path info;
  std::filesystem::path backgrounds;
  int count = 1000;
  Size window = {24, 24};
  Distortion distortion = {.max_x_angle = 1.1,
                           .max_y_angle = 1.1,
                           .max_z_angle = 0.5,
                           .transparent_grey = 0,
                           .transparent_range = 80};
  double max_scale = -1;  // Of an object in a scene, in windows. Below 0, as fits the scene.
  int seed = 12345;
};

// The samples of a .vec file.
absl::StatusOr<std::vector<Image>> LoadVec(const std::filesystem::path& path, Size window);

// The first objects of the info file, each scaled to the window.
absl::StatusOr<std::vector<Image>> CutSamples(const SampleOptions& options);

// The picture distorted onto parts of the backgrounds, or without any onto the transparent grey.
absl::StatusOr<std::vector<Image>> DistortSamples(const SampleOptions& options);

// Paints the picture once into each background, and writes them as JPEG files beside an info file
// that lists them. Returns how many.
absl::StatusOr<size_t> WriteScenes(const SampleOptions& options);

// The first few hundred samples side by side.
Image ContactSheet(const std::vector<Image>& samples);

}  // namespace cascade::cli
