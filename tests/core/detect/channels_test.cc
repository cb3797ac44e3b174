#include "cascade/features/channels.h"

#include <cmath>
#include <numbers>

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>

#include "cascade/detect/scan_image.h"
#include "cascade/detect/scanner.h"
#include "cascade/image/mat.h"
#include "cascade/model/xml.h"
#include "tests/core/detect/random_models.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Between;
using test::Must;

// The channels by their definition, in floats and from angles.
std::vector<cv::Mat1f> PlainChannels(ImageView grey) {
  cv::Mat1f dx;
  cv::Mat1f dy;
  cv::Sobel(AsMat(grey), dx, CV_32F, 1, 0, 1);
  cv::Sobel(AsMat(grey), dy, CV_32F, 0, 1, 1);
  const auto in_cells = [](const cv::Mat1f& pixels) {
    cv::Mat1f cells;
    cv::resize(pixels, cells, pixels.size() / 2, 0, 0, cv::INTER_AREA);
    return cells;
  };
  const auto filtered = [](const cv::Mat1f& cells, const std::vector<float>& taps) {
    cv::Mat1f result;
    cv::sepFilter2D(cells, result, CV_32F, taps, taps);
    return result;
  };
  std::vector<cv::Mat1f> channels(kChromaChannel);
  channels[kLumaChannel] = in_cells(AsMat(grey));
  channels[kGradientChannel] = cv::Mat1f::zeros(channels[kLumaChannel].size());
  constexpr double kSixth = std::numbers::pi / 6;
  for (int k = 0; k < 6; ++k) {
    cv::Mat1f share(dx.size());
    for (int i = 0; i < static_cast<int>(dx.total()); ++i) {
      const double off =
          std::abs(std::remainder(std::atan2(dy(i), dx(i)) - k * kSixth, 6 * kSixth));
      share(i) = std::hypot(dx(i), dy(i)) * 2 * std::sin(std::max(kSixth - off, 0.0));
    }
    channels[kDirectionChannel + k] = in_cells(share);
    channels[kGradientChannel] += channels[kDirectionChannel + k];
  }
  const std::vector<float> blur = {0.125, 0.25, 0.25, 0.25, 0.125};
  const cv::Mat1f norm = filtered(channels[kGradientChannel], blur) + 4;
  channels[kContrastChannel] =
      128 + 80 * (channels[kLumaChannel] - filtered(channels[kLumaChannel], blur)) / norm;
  for (int channel = kGradientChannel; channel < kContrastChannel; ++channel) {
    const cv::Mat1f x = 256 * filtered(channels[channel] / norm, {0.25, 0.5, 0.25});
    channels[channel] = x;
    for (float& it : channels[channel])
      it = std::min({1.5F * it, 0.375F * it + 34, 0.164F * it + 88});
  }
  return channels;
}

TEST(Channels, FollowTheirDefinitionOnEveryInstructionSet) {
  test::Rng random(7);
  const Image image = test::RandomImage(random, {170, 60});
  const Size cells{77, 20};
  const std::vector<cv::Mat1f> expected = PlainChannels(image);
  test::OnEveryInstructionSet([&] {
    ChannelPlanes planes(cells);
    planes.Compute(image.row(kChannelApron) + kChannelApron, image.stride(), cells);
    for (int channel = 0; channel < kChromaChannel; ++channel) {
      float worst = 0;
      for (int y = 0; y < cells.height; ++y) {
        for (int x = 0; x < cells.width; ++x) {
          const float value = std::clamp(expected[channel](y + 4, x + 4), 0.F, 255.F);
          worst = std::max(worst, std::abs(planes.row(channel, y)[x] + 128 - value));
        }
      }
      EXPECT_LE(worst, 4) << "channel " << channel;
    }
  });
}

// Leaves are whole 127ths, which the kernel holds exactly.
Model RandomChannelModel(test::Rng& random, Size cells, int depth) {
  ModelSpec spec{.window = {kCellSide * cells.width, kCellSide * cells.height}};
  spec.scan = {.object = {1, 2, spec.window.width - 2, spec.window.height - 3},
               .scale_factor = 1.7F,
               .min_scale = 0.8F,
               .overhang = 0.2F};
  std::vector<ChannelFeature> features;
  const auto cell = [&] {
    return Cell{Between(random, 0, cells.width - 1), Between(random, 0, cells.height - 1)};
  };
  const auto grow = [&](const auto& self, Tree& tree, int below) -> int {
    if (below == 0 || (!tree.nodes.empty() && Between(random, 0, 4) == 0)) {
      tree.leaves.push_back(Between(random, -127, 127));
      return 1 - static_cast<int>(tree.leaves.size());
    }
    const int index = static_cast<int>(tree.nodes.size());
    const bool single = Between(random, 0, 2) == 0;
    const int spread = Between(random, 0, 9) == 0 ? 300 : 30;
    tree.nodes.push_back({static_cast<int>(features.size()),
                          (single ? 110 : 0) + Between(random, -2 * spread, 2 * spread) / 2.F});
    features.push_back({Between(random, 0, kChannels - 1), cell()});
    if (!single) features.back().minus = cell();
    const int left = self(self, tree, below - 1);
    const int right = self(self, tree, below - 1);
    tree.nodes[index].left = left;
    tree.nodes[index].right = right;
    return index;
  };
  spec.stages.resize(4);
  for (Stage& stage : spec.stages) {
    stage.trees.resize(3);
    for (Tree& tree : stage.trees) grow(grow, tree, depth);
    stage.threshold = -40;
  }
  spec.stages[0].trees[0].leaves[0] = 127;
  spec.features = features;
  return Must(Model::Create(spec));
}

// Walks the trees over the channels of one window, computed for it alone.
std::optional<float> PlainMargin(const Model& model, const ScanImage& image, float scale, int x,
                                 int y) {
  const Size cells{model.window().width / kCellSide, model.window().height / kCellSide};
  Image pixels({256, model.window().height + 2 * kChannelApron + 1});
  image.Resample(ScanImage::kLuma, scale,
                 {x - kChannelApron, y - kChannelApron, model.window().width + 2 * kChannelApron,
                  pixels.height()},
                 pixels.row(0), pixels.stride());
  ChannelPlanes planes(cells);
  planes.Compute(pixels.row(kChannelApron) + kChannelApron, pixels.stride(), cells);
  const auto value = [&](int channel, Cell cell) -> int {
    if (channel < kChromaChannel) return planes.row(channel, cell.y)[cell.x] + 128;
    uint8_t chroma = 0;
    image.Resample(channel == kChromaChannel ? ScanImage::kCr : ScanImage::kCb, kCellSide * scale,
                   {x / kCellSide + cell.x, y / kCellSide + cell.y, 1, 1}, &chroma, 1);
    return chroma;
  };
  float sum = 0;
  for (const Stage& stage : model.spec().stages) {
    for (const Tree& tree : stage.trees) {
      int next = 0;
      do {
        const Node& node = tree.nodes[next];
        const auto& it = std::get<std::vector<ChannelFeature>>(model.spec().features)[node.feature];
        int feature = value(it.channel, it.cell);
        if (it.minus) feature = std::clamp(feature - value(it.channel, *it.minus), -128, 127);
        next = feature < node.threshold ? node.left : node.right;
      } while (next > 0);
      sum += tree.leaves[-next];
    }
    if (sum < stage.PassMark()) return std::nullopt;
  }
  return sum;
}

TEST(Channels, TheScannerGivesWhatWalkingTheTreesGives) {
  size_t hits = 0;
  for (int seed = 0; seed < 8; ++seed) {
    test::Rng random(seed);
    const Model model = RandomChannelModel(random, {Between(random, 3, 9), Between(random, 3, 6)},
                                           1 + seed % kMaxChannelTreeDepth);
    const Size size = seed == 0 ? Size{560, 14} : seed == 1 ? Size{16, 330} : Size{70, 36};
    const std::array colours{test::RandomImage(random, size), test::RandomImage(random, size),
                             test::RandomImage(random, size)};
    cv::Mat bgr;
    cv::merge(std::vector{AsMat(colours[0]), AsMat(colours[1]), AsMat(colours[2])}, bgr);
    const ImageView image = seed == 7 ? colours[0].view() : AsView(bgr);

    const ScanImage planes(image, {.octaves = true, .colour = true});
    const auto levels = Must(PlanPyramid(size, model, {}));
    std::vector<Hit> expected;
    for (int index = 0; const Level& level : levels) {
      for (int i = 0; i < level.windows(); ++i) {
        const int x = level.left + i % level.columns * kCellSide;
        const int y = level.top + i / level.columns * kCellSide;
        if (const auto margin = PlainMargin(model, planes, level.scale, x, y)) {
          expected.push_back({index, x, y, *margin});
        }
      }
      ++index;
    }
    hits += expected.size();
    const Scanner scanner(Must(ReadModelXml(WriteModelXml(model))));
    test::OnEveryInstructionSet(
        [&] { EXPECT_TRUE(Must(scanner.Scan(image, levels)) == expected) << "seed " << seed; });
  }
  EXPECT_GT(hits, 1000);
}

TEST(SoftPyramid, HasTheModelsScalesUntilSizesAreAskedFor) {
  const Model model = Must(Model::Create(
      {.window = {24, 24},
       .features = std::vector<ChannelFeature>(),
       .scan =
           SoftScan{.object = {2, 2, 20, 20}, .scale_factor = 2, .min_scale = 1, .max_scale = 1}}));
  const auto scales = [&](const PyramidOptions& options) {
    std::vector<float> found;
    for (const Level& level : Must(PlanPyramid({100, 100}, model, options)))
      found.push_back(level.scale);
    return found;
  };
  using testing::ElementsAre;
  EXPECT_THAT(scales({}), ElementsAre(1));
  EXPECT_THAT(scales({.min_size = {10, 10}}), ElementsAre(0.5, 1, 2, 4));
  EXPECT_THAT(scales({.max_size = {45, 0}}), ElementsAre(1, 2));
  EXPECT_THAT(scales({.scale_factor = 3, .min_size = {20, 20}}), ElementsAre(1, 3));
}

}  // namespace
}  // namespace cascade
