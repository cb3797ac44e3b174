#include "cascade/train/sample_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "cascade/features/haar.h"
#include "cascade/train/feature_kernels.h"
#include "cascade/train/feature_space.h"
#include "cascade/train/sample_integrals.h"

namespace cascade {
namespace {

template <class Feature>
Node NodeOn(const Feature& feature, const BinNode& node, Features& features) {
  auto& list = std::get<std::vector<Feature>>(features);
  const auto index = std::ranges::find(list, feature) - list.begin();
  if (index == std::ssize(list)) list.push_back(feature);
  return {.feature = static_cast<int>(index), .left = node.left, .right = node.right};
}

class HaarSamples final : public SampleFeatures {
 public:
  HaarSamples(std::span<const ImageView> samples, bool with_tilted, std::byte* memory)
      : integrals_(samples, with_tilted, memory), factors_(InverseNorms(samples)) {}

  BinKind kind() const override { return BinKind::kOrdered; }

  void ComputeBins(FeatureId feature, uint8_t* bins) const override {
    thread_local std::vector<float> values;
    ComputeValues(feature, values);
    Quantize(values.data(), values.size(), bins);
  }

  Node Export(const BinNode& node, Features& features) const override {
    std::vector<float> values;
    ComputeValues(node.feature, values);
    std::vector<uint8_t> bins(values.size());
    Quantize(values.data(), values.size(), bins.data());
    float last_left = std::numeric_limits<float>::lowest();
    float first_right = std::numeric_limits<float>::max();
    for (size_t i = 0; i < values.size(); ++i) {
      if (node.left_bins[bins[i]]) {
        last_left = std::max(last_left, values[i]);
      } else {
        first_right = std::min(first_right, values[i]);
      }
    }
    Node result = NodeOn(FeatureSpace::Haar(node.feature), node, features);
    const float middle = std::midpoint(last_left, first_right);
    result.threshold = middle > last_left ? middle : first_right;
    return result;
  }

 private:
  void ComputeValues(FeatureId id, std::vector<float>& values) const {
    const HaarFeature feature = FeatureSpace::Haar(id);
    std::array<WeightedRow, 12> corners;
    WeightedRow* end = corners.data();
    // Boxes share corners, and each is loaded once.
    const auto add = [&](int x, int y, float weight) {
      const uint32_t* sums = integrals_.At(x, y, feature.tilted);
      WeightedRow* corner = std::ranges::find(corners.data(), end, sums, &WeightedRow::sums);
      if (corner == end) (end++)->sums = sums;
      corner->weight += static_cast<int32_t>(weight);
    };
    for (const auto& [box, weight] : feature.boxes) {
      const std::array<Corner, 4> at = CornersOf(box, feature.tilted);
      for (int i = 0; i < 4; ++i) add(at[i].x, at[i].y, i == 0 || i == 3 ? weight : -weight);
    }
    values.resize(factors_.size());
    HaarValues({corners.data(), end}, factors_.data(), values.size(), values.data());
  }

  SampleIntegrals<uint32_t> integrals_;
  std::vector<float> factors_;
};

template <class Sum>
class LbpSamples final : public SampleFeatures {
 public:
  LbpSamples(std::span<const ImageView> samples, std::byte* memory)
      : integrals_(samples, /*with_tilted=*/false, memory), count_(PaddedSamples(samples.size())) {}

  BinKind kind() const override { return BinKind::kCategorical; }

  void ComputeBins(FeatureId feature, uint8_t* bins) const override {
    const Box cell = FeatureSpace::Lbp(feature).cell;
    std::array<const Sum*, 16> grid;
    for (int i = 0; i < 16; ++i) {
      grid[i] = integrals_.At(cell.x + i % 4 * cell.width, cell.y + i / 4 * cell.height);
    }
    LbpCodes(grid, count_, bins);
  }

  Node Export(const BinNode& node, Features& features) const override {
    Node result = NodeOn(FeatureSpace::Lbp(node.feature), node, features);
    for (int code = 0; code < kBins; ++code) {
      if (node.left_bins[code]) result.subset[code / 32] |= 1U << (code % 32);
    }
    return result;
  }

 private:
  SampleIntegrals<Sum> integrals_;
  size_t count_;
};

bool CellsFit16Bits(Size window) { return (window.width / 3) * (window.height / 3) * 255 <= 65535; }

}  // namespace

std::unique_ptr<SampleFeatures> SampleFeatures::Create(FeatureFamily family, HaarMode mode,
                                                       std::span<const ImageView> samples,
                                                       std::byte* memory) {
  if (family == FeatureFamily::kHaar) {
    return std::make_unique<HaarSamples>(samples, mode == HaarMode::kAll, memory);
  }
  if (CellsFit16Bits(samples[0].size())) {
    return std::make_unique<LbpSamples<uint16_t>>(samples, memory);
  }
  return std::make_unique<LbpSamples<uint32_t>>(samples, memory);
}

size_t SampleFeatures::Bytes(FeatureFamily family, HaarMode mode, Size window, size_t samples) {
  if (family == FeatureFamily::kLbp && CellsFit16Bits(window)) {
    return SampleIntegrals<uint16_t>::Bytes(window, samples, /*with_tilted=*/false);
  }
  const bool with_tilted = family == FeatureFamily::kHaar && mode == HaarMode::kAll;
  return SampleIntegrals<uint32_t>::Bytes(window, samples, with_tilted);
}

}  // namespace cascade
