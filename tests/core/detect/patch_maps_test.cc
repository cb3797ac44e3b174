#include "cascade/features/patch_maps.h"

#include <cmath>

#include <gmock/gmock.h>

#include "cascade/detect/patch_sums.h"
#include "tests/core/detect/random_models.h"
#include "tests/core/detect/random_patches.h"
#include "tests/core/train/toy_data.h"

namespace cascade {
namespace {

using test::Between;

constexpr int kReach = kMaxPatchSide / 2 + kMaxPatchBlur;
constexpr double kRounding = 3e-4;  // Most of it is in the norms of bright, flat squares.

// Planes that cover the reach of so many windows.
PatchPlanes ClutterPlanes(Size windows, uint64_t seed) {
  const Size size{windows.width + test::kPatchWindow.width + 2 * kReach,
                  windows.height + test::kPatchWindow.height + 2 * kReach};
  const Image image = test::Clutter({size.width + 4, size.height + 8}, seed);
  PatchPlanes planes(size);
  planes.Compute(image.view().row(2) + 2, image.view().stride, size);
  return planes;
}

// The definition, in double: 0 where the patch's centre is outside `image`.
class SlowMap {
 public:
  SlowMap(const PatchFeature& feature, const PatchPlanes& planes, const Box& image)
      : feature_(feature), planes_(planes), image_(image) {}

  double At(int x, int y) const {
    const int blur = feature_.blur;
    double sum = 0;
    double weights = 0;
    for (int dy = -blur; dy <= blur; ++dy) {
      for (int dx = -blur; dx <= blur; ++dx) {
        const double weight = std::exp(-1.0 * (dx * dx + dy * dy) / std::max(blur * blur, 1));
        sum += weight * std::pow(Correlation(x + feature_.box.x + dx, y + feature_.box.y + dy), 3);
        weights += weight;
      }
    }
    return sum / weights;
  }

 private:
  double Correlation(int x, int y) const {
    const int side = feature_.box.width;
    if (Intersection(image_, {x + side / 2, y + side / 2, 1, 1}).empty()) return 0;
    double products = 0;
    double sum = 0;
    double squares = 0;
    double own_squares = 0;
    for (int i = 0; i < side * side; ++i) {
      const double pixel = planes_.pixel(feature_.filter, x + i % side, y + i / side);
      products += pixel * feature_.pixels[i];
      sum += pixel;
      squares += pixel * pixel;
      own_squares += feature_.pixels[i] * feature_.pixels[i];
    }
    return products / std::sqrt(own_squares * (squares - sum * sum / (side * side) + side * side));
  }

  const PatchFeature& feature_;
  const PatchPlanes& planes_;
  Box image_;
};

std::vector<cv::Mat1f> WholeMaps(const std::vector<PatchFeature>& features,
                                 const PatchPlanes& planes, const Box& image, Size windows) {
  const std::vector<PatchTemplate> patches(features.begin(), features.end());
  std::vector<cv::Mat1f> maps(patches.size());
  for (cv::Mat1f& map : maps) map = cv::Mat1f::zeros(windows.height, windows.width);
  ComputePatchMaps(patches, planes, image, {kReach, kReach, windows.width, windows.height},
                   [&](const PatchRows& rows) {
                     const auto [left, top, width, height] = rows.windows;
                     for (int y = 0; y < height; ++y) {
                       for (int x = 0; x < std::min(width, windows.width - left); ++x) {
                         maps[rows.patch](top + y, left + x) += rows.values[y * rows.stride + x];
                       }
                     }
                     return true;
                   });
  return maps;
}

TEST(PatchMaps, EveryWayToAValueAgreesOnEveryInstructionSet) {
  test::Rng random(1);
  constexpr Size kWindows{131, 75};
  const PatchPlanes planes = ClutterPlanes(kWindows, 2);
  const Box all{0, 0, planes.size().width, planes.size().height};
  std::vector<PatchFeature> features(16);
  for (PatchFeature& feature : features) feature = test::RandomPatch(random);
  test::OnEveryInstructionSet([&] {
    const std::vector<cv::Mat1f> maps = WholeMaps(features, planes, all, kWindows);
    PatchResponse response(kWindows);
    for (size_t i = 0; i < features.size(); ++i) {
      const PatchTemplate patch(features[i]);
      response.Compute(patch, planes, kReach, kReach, kWindows,
                       PatchSums(kWindows, 0, false).live());
      const cv::Mat1f direct(maps[i].rows, maps[i].cols, const_cast<float*>(response.row(0)),
                             response.stride() * sizeof(float));
      EXPECT_LT(cv::norm(maps[i], direct, cv::NORM_INF), kRounding) << "feature " << i;
      const int x = Between(random, 0, kWindows.width - 1);
      const int y = Between(random, 0, kWindows.height - 1);
      const double expected = SlowMap(features[i], planes, all).At(kReach + x, kReach + y);
      EXPECT_NEAR(direct(y, x), expected, kRounding);
      EXPECT_NEAR(PatchValue(patch, planes, kReach + x, kReach + y), expected, kRounding);
    }
  });
}

TEST(PatchMaps, NothingCorrelatesOutsideTheImage) {
  test::Rng random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const Size windows{Between(random, 1, 200), Between(random, 1, 110)};
    const PatchPlanes planes = ClutterPlanes(windows, trial);
    const Box image{kReach + Between(random, -20, 50), kReach + Between(random, -20, 30),
                    Between(random, 1, windows.width + 30),
                    Between(random, 1, windows.height + 20)};
    // In the first trial there are more of one kind than fit a batch.
    std::vector<PatchFeature> features(trial == 0 ? 200 : 12);
    for (PatchFeature& feature : features) feature = test::RandomPatch(random);
    const std::vector<cv::Mat1f> maps = WholeMaps(features, planes, image, windows);
    for (size_t i = 0; i < features.size(); ++i) {
      const SlowMap slow(features[i], planes, image);
      for (int probe = 0; probe < 12; ++probe) {
        const int x = Between(random, 0, windows.width - 1);
        const int y = Between(random, 0, windows.height - 1);
        ASSERT_NEAR(maps[i](y, x), slow.At(kReach + x, kReach + y), kRounding)
            << "trial " << trial << ", feature " << i << " at " << x << "," << y;
      }
    }
  }
}

}  // namespace
}  // namespace cascade
