#include "cascadectl/upload_display.h"

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/client/upload.h"
#include "cascadectl/output.h"

namespace cascade::cli {

void AddSourceFlags(Command& command, DatasetSources& sources) {
  command.Flag("--data", "PATH", sources.data, "Photos with boxes: a label file or a folder");
  command.Flag("--label", "L", sources.label, "Which objects to learn, and the model's label");
  command.Flag("--positives", "PATH", sources.positives, "A folder of crops, or a .vec file");
  command.Flag("--negatives", "PATH", sources.negatives, "A folder or a list of backgrounds");
}

bool NamesFiles(const DatasetSources& sources) {
  return !sources.data.empty() || !sources.positives.empty() || !sources.negatives.empty();
}

absl::StatusOr<LoadedDataset> LoadAndWarn(const DatasetSources& sources) {
  if (!NamesFiles(sources)) {
    return UsageError("give the examples with --data or --positives");
  }
  CASCADE_ASSIGN_OR_RETURN(LoadedDataset loaded, LoadDataset(sources));
  for (const std::string& warning : loaded.warnings) Note("warning: " + warning);
  return loaded;
}

absl::StatusOr<v1::Dataset> UploadWithProgress(const client::Client& client, const Dataset& dataset,
                                               const ItemReader& read, const std::string& base) {
  ProgressLine line;
  client::UploadProgress latest;
  const auto show = [&](const client::UploadProgress& progress) {
    latest = progress;
    line.Show(absl::StrFormat("Uploading: %d of %d files, %s", progress.files_read, progress.files,
                              FormatBytes(progress.bytes_read)));
  };
  CASCADE_ASSIGN_OR_RETURN(v1::Dataset uploaded,
                           client::UploadDataset(client, dataset, {read, show, base}));
  Note(absl::StrFormat("Dataset %s: %d files, %s, of which %s had to be sent", uploaded.name(),
                       uploaded.files(), FormatBytes(uploaded.size_bytes()),
                       FormatBytes(latest.bytes_sent)));
  return uploaded;
}

}  // namespace cascade::cli
