#include "cascade/train/stage_pool.h"

#include <algorithm>
#include <utility>

#include "cascade/base/thread_pool.h"
#include "cascade/train/sample_integrals.h"

namespace cascade {

StagePool::StagePool(const FeatureSpace& space, const SampleFeatures& features, size_t samples,
                     std::vector<FeatureId> offered, std::span<std::byte> memory)
    : space_(space),
      features_(features),
      offered_(std::move(offered)),
      row_bytes_(PaddedSamples(samples)) {
  const size_t count = std::min(offered_.size(), memory.size() / row_bytes_);
  const auto row = [&](size_t i) { return reinterpret_cast<uint8_t*>(&memory[i * row_bytes_]); };
  // Features that follow each other share corners, which one thread then finds in its cache.
  constexpr size_t kRun = 64;
  ParallelFor((count + kRun - 1) / kRun, [&](size_t run) {
    for (size_t i = run * kRun; i < std::min(count, (run + 1) * kRun); ++i) {
      features_.ComputeBins(offered_[i], row(i));
    }
  });
  kept_.reserve(count);
  for (size_t i = 0; i < count; ++i) kept_[offered_[i]] = row(i);
}

const uint8_t* StagePool::Bins(FeatureId feature, std::vector<uint8_t>& scratch) const {
  if (const auto found = kept_.find(feature); found != kept_.end()) return found->second;
  scratch.resize(row_bytes_);
  features_.ComputeBins(feature, scratch.data());
  return scratch.data();
}

}  // namespace cascade
