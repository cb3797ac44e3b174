#include "cascade/report/reduced_map.h"

#include <algorithm>

#include "cascade/report/pictures.h"

namespace cascade {

MarginMap Reduced(MarginMap map, int max_side) {
  const Size from = map.size;
  if (std::max(from.width, from.height) <= max_side) return map;
  const Size to = Fitted(from, {max_side, max_side});
  std::vector<float> best(to.area(), map.lowest);
  std::vector<int> columns(from.width);
  for (int x = 0; x < from.width; ++x) columns[x] = int64_t{x} * to.width / from.width;
  for (int64_t y = 0; y < from.height; ++y) {
    const float* in = &map.values[y * from.width];
    float* out = &best[y * to.height / from.height * to.width];
    for (int x = 0; x < from.width; ++x) out[columns[x]] = std::max(out[columns[x]], in[x]);
  }
  map.size = to;
  map.values = std::move(best);
  return map;
}

}  // namespace cascade
