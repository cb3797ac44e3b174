#pragma once

#include <cstdlib>

namespace cascade::fuzz {

// libFuzzer reports the abort, with its stack and the input that caused it.
inline void Require(bool holds) {
  if (!holds) std::abort();
}

}  // namespace cascade::fuzz
