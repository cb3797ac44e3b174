#pragma once

#include <functional>

namespace cascade {

// Long work polls this every few milliseconds, from several threads at once, and ends when it
// returns true. Empty means never. It is a function so that a deadline needs no timer.
using StopCheck = std::function<bool()>;

inline bool ShouldStop(const StopCheck& check) { return check && check(); }

}  // namespace cascade
