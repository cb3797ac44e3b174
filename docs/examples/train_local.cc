// Trains a detector with libcascade alone, on photos with boxes in any label format.
//
//   example_train_local labelled-photos/ model.xml

#include <iostream>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/load.h"
#include "cascade/model/xml.h"
#include "cascade/train/train.h"

namespace {

absl::Status Run(const char* data, const char* model_file) {
  CASCADE_ASSIGN_OR_RETURN(const auto loaded, cascade::LoadDataset({.data = {data}}));
  const auto read = [&](size_t index) {
    return cascade::ReadItemFile(loaded.dataset.items[index]);
  };

  // Whatever the options leave unset is derived from the data.
  CASCADE_ASSIGN_OR_RETURN(const auto result,
                           cascade::Train(loaded.dataset, read, {.label = loaded.label}));
  if (!result.model) return absl::CancelledError("stopped before the first stage");
  return cascade::WriteFile(model_file, cascade::WriteModelXml(*result.model));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: " << argv[0] << " LABELLED_PHOTOS MODEL.xml\n";
    return 2;
  }
  const absl::Status status = Run(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
