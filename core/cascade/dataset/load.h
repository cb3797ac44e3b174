#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/base/geometry.h"
#include "cascade/dataset/dataset.h"

namespace cascade {

// Each path is a file or a folder in any format of docs/formats.md. The lists differ in what they
// make of images that have no labels.
struct DatasetSources {
  std::vector<std::filesystem::path> data;       // Photos with boxes.
  std::vector<std::filesystem::path> positives;  // Unlabelled images are crops.
  // Unlabelled images are backgrounds, and labelled objects become ignored regions.
  std::vector<std::filesystem::path> negatives;
  // Which objects to keep. It may be empty if the files have just one label, or none.
  std::string label;
  // Decodes every image, which finds damage that its header does not show.
  bool check_pixels = false;
  // Leaves a box that overhangs its image uncut, as the truth of a benchmark must be.
  bool keep_overhang = false;
};

// What was learnt about an item while checking it.
struct ItemFacts {
  Size size;        // Of the upright image, or of each sample of a .vec.
  int samples = 0;  // How many examples it gives: objects that are not ignored, crops or samples.
};

struct LoadedDataset {
  // An item's name is its path from the working directory. The order depends on the files
  // alone. Boxes lie inside their images, but for `keep_overhang`, and only objects of `label` are
  // left.
  Dataset dataset;
  std::vector<ItemFacts> facts;             // One for each item.
  std::string label;                        // As chosen or found; empty if the files name none.
  std::map<std::string, int> label_counts;  // Objects that are not ignored, for every label found.
  std::vector<std::string> formats;         // The names of the formats that were recognised.
  std::vector<std::string> warnings;        // "FILE:LINE: what", for the user to see.
};

// Reads the labels, and the header of every image, on the threads of the caller's pool. Fails with
// INVALID_ARGUMENT, whose message lists the problems together, a "FILE:LINE: what" on each line.
// Messages are valid UTF-8 without control characters.
CASCADE_EXPORT absl::StatusOr<LoadedDataset> LoadDataset(const DatasetSources& sources);

// The bytes of the image or .vec of an item that LoadDataset gave, also where the image is embedded
// in its label file. Errors name the file. Thread-safe.
CASCADE_EXPORT absl::StatusOr<std::string> ReadItemFile(const Item& item);

}  // namespace cascade
