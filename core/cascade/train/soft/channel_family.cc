#include <algorithm>

#include "cascade/boost/random.h"
#include "cascade/features/channels.h"
#include "cascade/train/soft/family.h"

namespace cascade {
namespace {

// A difference is of two cells of one channel at most this far apart on each axis.
constexpr int kMaxApart = 4;

// A feature names two values, channel by channel and row by row. Twice the same is a single cell.
FeatureId Pair(uint32_t plus, uint32_t minus) { return FeatureId{plus} << 32 | minus; }
uint32_t Plus(FeatureId feature) { return feature >> 32; }
uint32_t Minus(FeatureId feature) { return static_cast<uint32_t>(feature); }

class ChannelPool : public FeaturePool {
 public:
  ChannelPool(const SampleMatrix& matrix, Size cells, int channels, uint64_t seed)
      : matrix_(matrix), cells_(cells), values_(cells.area() * channels), random_({seed}) {}

  BinKind kind() const override { return BinKind::kOrdered; }

  // Few enough that the trees differ, which generalises better than the best of all would.
  std::vector<FeatureId> Draw() override {
    std::vector<FeatureId> features(std::clamp<size_t>(values_ / 16, 16, 128));
    for (FeatureId& feature : features) {
      const auto plus = static_cast<int>(random_.Below(values_));
      const auto step = [&](int at, int size) {
        const int low = std::max(at - kMaxApart, 0);
        return low + static_cast<int>(random_.Below(std::min(at + kMaxApart + 1, size) - low)) - at;
      };
      const int across = step(plus % cells_.width, cells_.width);
      const int down = step(plus / cells_.width % cells_.height, cells_.height);
      feature = Pair(plus, random_.Below(4) == 0 ? plus : plus + down * cells_.width + across);
    }
    return features;
  }

  const uint8_t* Bins(FeatureId feature, std::vector<uint8_t>& scratch) const override {
    const uint8_t* plus = matrix_.row(Plus(feature));
    if (Plus(feature) == Minus(feature)) return plus;
    scratch.resize(matrix_.samples);
    SaturatedDifferences(plus, matrix_.row(Minus(feature)), matrix_.samples, scratch.data());
    return scratch.data();
  }

 private:
  const SampleMatrix& matrix_;
  const Size cells_;
  const size_t values_;
  Random random_;
};

class ChannelFamily : public SoftFamily {
 public:
  ChannelFamily(Size window, bool colour)
      : cells_{window.width / kCellSide, window.height / kCellSide},
        channels_(colour ? kChannels : kChromaChannel) {}

  int apron() const override { return kChannelApron; }

  Sample Describe(const WindowPixels& pixels) const override {
    ChannelPlanes planes(cells_);
    const ImageView luma = pixels.luma();
    planes.Compute(luma.row(kChannelApron) + kChannelApron, luma.stride, cells_);
    Sample sample(cells_.area() * channels_, 128);
    auto out = sample.begin();
    for (int channel = 0; channel < kChromaChannel; ++channel) {
      for (int y = 0; y < cells_.height; ++y) {
        const int8_t* row = planes.row(channel, y);
        out = std::transform(row, row + cells_.width, out, [](int value) { return value + 128; });
      }
    }
    for (const Image& plane : pixels.chroma)
      out = std::copy_n(plane.row(0), plane.size().area(), out);
    return sample;
  }

  std::unique_ptr<FeaturePool> NewPool(const SampleMatrix& matrix, uint64_t seed) const override {
    return std::make_unique<ChannelPool>(matrix, cells_, channels_, seed);
  }

  Node AddSplit(FeatureId feature, int first_right, ModelSpec& spec) const override {
    const auto cell = [&](int value) {
      return Cell{value % cells_.width, value / cells_.width % cells_.height};
    };
    auto& features = std::get<std::vector<ChannelFeature>>(spec.features);
    features.push_back({static_cast<int>(Plus(feature) / cells_.area()), cell(Plus(feature))});
    if (Plus(feature) != Minus(feature)) {
      features.back().minus = cell(Minus(feature));
      first_right -= 128;
    }
    return {.feature = static_cast<int>(features.size()) - 1,
            .threshold = static_cast<float>(first_right)};
  }

 private:
  const Size cells_;
  const int channels_;
};

}  // namespace

std::unique_ptr<SoftFamily> MakeChannelFamily(Size window, bool colour) {
  return std::make_unique<ChannelFamily>(window, colour);
}

}  // namespace cascade
