#pragma once

#include <absl/status/statusor.h>

#include "cascade/client/client.h"
#include "cascade/dataset/load.h"
#include "cascadectl/command.h"

// The way from the user's files to a dataset on the server, with what the user sees of it.
namespace cascade::cli {

// --data, --label, --positives and --negatives.
void AddSourceFlags(Command& command, DatasetSources& sources);

bool NamesFiles(const DatasetSources& sources);

// LoadDataset, with its warnings on stderr. Naming no file is wrong usage.
absl::StatusOr<LoadedDataset> LoadAndWarn(const DatasetSources& sources);

// UploadDataset, with progress and a closing line on stderr.
absl::StatusOr<v1::Dataset> UploadWithProgress(const client::Client& client, const Dataset& dataset,
                                               const ItemReader& read = {},
                                               const std::string& base = {});

}  // namespace cascade::cli
