// Uploads photos with boxes through the client library, and waits until their model is served.
//
//   example_train_remote 127.0.0.1:50051 signs labelled-photos/

#include <cstdlib>
#include <iostream>

#include "cascade/base/status_macros.h"
#include "cascade/client/training.h"
#include "cascade/client/upload.h"
#include "cascade/dataset/load.h"

namespace {

namespace client = cascade::client;

absl::Status Run(const char* server, const char* model, const char* data) {
  const char* token = std::getenv("CASCADE_TOKEN");
  const client::Client connection({.server = server, .token = token != nullptr ? token : ""});

  CASCADE_ASSIGN_OR_RETURN(const auto loaded, cascade::LoadDataset({.data = {data}}));
  CASCADE_ASSIGN_OR_RETURN(const auto dataset, client::UploadDataset(connection, loaded.dataset));
  CASCADE_ASSIGN_OR_RETURN(const auto queued, client::StartJob(connection, model, dataset.name(),
                                                               {.label = loaded.label}));
  CASCADE_ASSIGN_OR_RETURN(const auto ended, client::AwaitJob(connection, queued.name()));
  return client::JobOutcome(ended);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: " << argv[0] << " HOST:PORT MODEL LABELLED_PHOTOS\n";
    return 2;
  }
  const absl::Status status = Run(argv[1], argv[2], argv[3]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
