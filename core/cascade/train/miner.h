#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include "cascade/base/stop_check.h"
#include "cascade/detect/scanner.h"
#include "cascade/train/pictures.h"
#include "cascade/train/window_set.h"

namespace cascade {

// Where a negative was found.
struct WindowOrigin {
  uint32_t photo = 0;  // In the order of Pictures::photos().
  Size level;          // The size that the photo was resampled to.
  int x = 0;
  int y = 0;
};

// All that a miner needs to go on exactly as another would have.
struct MinerState {
  std::vector<WindowOrigin> negatives;
  uint32_t next_photo = 0;
  std::vector<uint32_t> next_tile;  // For each photo.
  uint64_t photo_pixels = 0;        // The mean of the latest photos.
  double expected_ratio = 1;        // The acceptance ratio that the next refill will probably find.
  bool exhausted = false;           // Every window that passes is among the negatives.
};

struct MiningTally {
  int64_t scanned = 0;
  int64_t passed = 0;
  double acceptance_ratio = 0;
};

// Keeps a set of background windows that the cascade accepts, no two with the same pixels. It tours
// the photos, taking a few windows from a few tiles of each, and every refill goes on from where
// the last one ended. The threads and the size of the cache do not change what it finds.
class Miner {
 public:
  // `pictures` must outlive this.
  Miner(Pictures& pictures, Size window, uint64_t seed);

  // Takes up the state of a miner over the same photos; FAILED_PRECONDITION if it cannot be one.
  absl::Status Restore(MinerState state);

  // Drops the negatives that `scanner` rejects.
  void DropRejected(const Scanner& scanner);

  // Brings the negatives to `quota` with windows that `scanner` accepts. It ends short of that if
  // the photos have no more, or once the acceptance ratio is clearly below `min_ratio`. Calls
  // `on_progress` on this thread. Fails with CANCELLED if stopped, or with the reader's error.
  absl::StatusOr<MiningTally> Refill(
      const Scanner& scanner, size_t quota, double min_ratio, const StopCheck& stop = {},
      const std::function<void(const MiningTally&)>& on_progress = {});

  // Roughly the most windows that the next refill could scan.
  double WindowsOnOffer() const;

  const WindowSet& negatives() const { return negatives_; }
  const MinerState& state() const { return state_; }

 private:
  struct Visit;

  absl::Status Search(const Scanner& scanner, const StopCheck& stop, Visit& visit) const;
  void Keep(const std::vector<bool>& keep);

  Pictures& pictures_;
  uint64_t seed_;
  MinerState state_;
  WindowSet negatives_;
  std::vector<size_t> digests_;  // Of each negative's pixels.
  absl::flat_hash_set<size_t> held_;
};

}  // namespace cascade
