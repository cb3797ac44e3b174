#include "cascade/detect/margin_map.h"

#include <cstdlib>
#include <set>

#include <gmock/gmock.h>

#include "tests/support/samples.h"

namespace cascade {
namespace {

using test::Must;

TEST(MarginMap, PeaksOnTheFaceAndGradesTheRejected) {
  const Scanner scanner(test::StockModel("haarcascades/haarcascade_frontalface_alt.xml"));
  const Image portrait = test::Portrait();
  const DetectOptions options{.pyramid = {.min_size = {60, 60}}, .region = Box{50, 20, 450, 500}};
  const MarginMap map = Must(ComputeMarginMap(scanner, portrait, options));
  ASSERT_EQ(map.size, portrait.size());

  const Box face = Must(Detect(scanner, portrait, options)).at(0).box;
  const auto best = static_cast<int>(std::ranges::max_element(map.values) - map.values.begin());
  EXPECT_GT(map.values[best], map.threshold);
  const auto [y, x] = std::div(best, map.size.width);
  EXPECT_NEAR(x, face.x + face.width / 2.0, face.width / 8.0);
  EXPECT_NEAR(y, face.y + face.height / 2.0, face.height / 8.0);

  std::set<float> rejected;
  std::ranges::copy_if(map.values, std::inserter(rejected, rejected.end()),
                       [&](float value) { return value < map.threshold; });
  EXPECT_GT(rejected.size(), 10);
  EXPECT_EQ(*rejected.begin(), map.lowest);
  EXPECT_EQ(map.values[300 * map.size.width + 49], map.lowest);
}

}  // namespace
}  // namespace cascade
