#include "cascade/train/refill.h"

#include <algorithm>
#include <span>

namespace cascade {

PositiveRefill RefillPositives(const Scanner& scanner, const WindowSet& stock, size_t wanted) {
  const std::vector<ImageView> all = stock.Views();
  PositiveRefill refill;
  while (refill.kept.size() < wanted && refill.consumed < all.size()) {
    const size_t count = std::min(wanted - refill.kept.size(), all.size() - refill.consumed);
    const auto batch = std::span(all).subspan(refill.consumed, count);
    const std::vector<bool> passed = scanner.Accepts(batch);
    for (size_t i = 0; i < count; ++i) {
      if (passed[i]) refill.kept.push_back(batch[i]);
    }
    refill.consumed += count;
  }
  return refill;
}

size_t NegativeQuota(size_t negatives, size_t positives, size_t kept) {
  return std::max<size_t>((negatives * kept + positives / 2) / positives, 1);
}

}  // namespace cascade
