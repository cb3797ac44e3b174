#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace cascade::test {

// 0 if there are no rounds.
template <class Work>
double BestMilliseconds(int rounds, Work work) {
  double best = rounds > 0 ? std::numeric_limits<double>::infinity() : 0;
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    best = std::min(best, took.count());
  }
  return best;
}

}  // namespace cascade::test
