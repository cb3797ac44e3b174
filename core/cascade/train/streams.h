#pragma once

#include <cstdint>

namespace cascade {

// The keys that give each use of a job's seed a Random of its own.
enum Stream : uint64_t {
  kExampleOrderStream,
  kVariantStream,
  kSceneryStream,
  kBackgroundOrderStream,
  kTileOrderStream,
  kHitOrderStream,
  kStageStream,
  kHoldBackStream,
  kRandomNegativeStream,
  kDictionaryStream,
};

}  // namespace cascade
