#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "server/access/gate.h"
#include "server/detect/detector.h"
#include "server/models/catalog.h"
#include "server/server.h"
#include "server/store/dataset_store.h"
#include "server/store/job_store.h"

namespace cascade::server {

// Everything behind the two ports. Their handlers only convert and delegate to these.
struct Backend {
  Backend(std::unique_ptr<Database> opened, std::vector<ModelFolder> model_folders, Tokens tokens,
          const ServerOptions& options)
      : database(std::move(opened)),
        jobs(*database, options.lease),
        folders(std::move(model_folders)),
        gate(std::move(tokens), metrics, /*only_metrics=*/options.role == ServerRole::kTrain),
        detector(catalog, metrics, options.threads, options.max_queue, options.max_decoded_bytes) {}

  // Brings those of `metrics` up to date.
  void ReadGauges();

  const std::unique_ptr<Database> database;
  DatasetStore datasets{*database};
  JobStore jobs;
  ModelStore models{*database};
  ModelFolders folders;
  Catalog catalog{models, folders};
  Metrics metrics;
  Gate gate;
  Detector detector;
  std::atomic<bool> healthy = true;
};

}  // namespace cascade::server
