#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace cascade::test {

template <class Work>
double Milliseconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

// 0 if there are no rounds.
template <class Work>
double BestMilliseconds(int rounds, const Work& work) {
  double best = rounds > 0 ? std::numeric_limits<double>::infinity() : 0;
  for (int round = 0; round < rounds; ++round) best = std::min(best, Milliseconds(work));
  return best;
}

}  // namespace cascade::test
