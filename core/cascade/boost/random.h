#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <numeric>
#include <utility>
#include <vector>

namespace cascade {

// SplitMix64. The standard distributions and std::shuffle may differ between libraries; these
// numbers never do.
class Random {
 public:
  // Every list of keys starts a stream of its own, so parallel work needs no shared generator.
  Random(std::initializer_list<uint64_t> keys) {
    for (const uint64_t key : keys) state_ = Next() ^ key;
  }

  uint64_t Next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // In [0, count), for a count far below 2^64.
  uint64_t Below(uint64_t count) { return Next() % count; }
  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  // In [-limit, limit).
  double Within(double limit) { return (2 * Uniform() - 1) * limit; }

  // 0 to count - 1, shuffled.
  std::vector<size_t> Permutation(size_t count) {
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (size_t i = count; i > 1; --i) std::swap(order[i - 1], order[Below(i)]);
    return order;
  }

 private:
  uint64_t state_ = 0;
};

}  // namespace cascade
