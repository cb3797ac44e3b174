#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascadectl/command_list.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"
#include "cascadectl/upload_display.h"

namespace cascade::cli {
namespace {

using client::Client;

absl::Status Upload(const DatasetSources& sources, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const LoadedDataset loaded, LoadAndWarn(sources));
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_ASSIGN_OR_RETURN(const v1::Dataset dataset, UploadWithProgress(client, loaded.dataset));
  session.json() ? PrintJson(dataset) : Print(dataset.name());
  return absl::OkStatus();
}

absl::Status List(Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  Table table = {{"DATASET", "FILES", "OBJECTS", "SIZE", "CREATED"}};
  CASCADE_RETURN_IF_ERROR(ForEachPage(client, &Client::ListDatasets, [&](const auto& page) {
    for (const v1::Dataset& dataset : page.datasets()) {
      if (session.json()) PrintJson(dataset);
      table.push_back({dataset.name(), absl::StrCat(dataset.files()),
                       absl::StrCat(dataset.objects()), FormatBytes(dataset.size_bytes()),
                       FormatTime(dataset.create_time())});
    }
  }));
  if (!session.json()) PrintTable(table);
  return absl::OkStatus();
}

absl::Status Delete(const std::string& name, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_RETURN_IF_ERROR(client.DeleteDataset(client::Named<v1::DeleteDatasetRequest>(name)));
  PrintDeleted("dataset", name, session.json());
  return absl::OkStatus();
}

}  // namespace

void AddDataset(Commands& commands) {
  Command upload{"dataset upload", "Upload training data without training on it yet"};
  AddSourceFlags(upload, upload.Runs(Upload));
  commands.push_back(std::move(upload));

  commands.push_back({"dataset list", "List the datasets on the server", List});

  Command remove{"dataset delete", "Delete a dataset from the server and free its space"};
  remove.Positional("DATASET", remove.Runs(Delete), "Its name in `dataset list`");
  commands.push_back(std::move(remove));
}

}  // namespace cascade::cli
