#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/dataset/dataset.h"
#include "cascade/model/model.h"
#include "cascade/train/miner.h"
#include "cascade/train/options.h"
#include "cascade/train/report.h"

namespace cascade {

// Where a soft cascade's negative was found.
struct HitOrigin {
  size_t item = 0;
  Hit hit;
};

// A job between two stages. All else follows from its options and its data.
struct Checkpoint {
  uint64_t job = 0;  // Its JobFingerprint.
  Model model;
  std::vector<StageReport> stages;
  std::vector<std::string> warnings;
  MinerState miner;                  // Of a Haar or LBP job.
  std::vector<HitOrigin> negatives;  // Of a channel or patch job.
};

// Tells jobs apart by the settings and the labels that shape the model.
uint64_t JobFingerprint(const Dataset& dataset, const TrainOptions& settings);

// The format is a CBOR map with a version, followed by the FNV-1a hash of its bytes as 16 hex
// digits.
std::string WriteCheckpoint(const Checkpoint& checkpoint);

// Fails with FAILED_PRECONDITION.
absl::StatusOr<Checkpoint> ReadCheckpoint(std::string_view bytes);

}  // namespace cascade
