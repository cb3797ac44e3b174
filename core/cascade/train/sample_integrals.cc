#include "cascade/train/sample_integrals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "cascade/base/thread_pool.h"

namespace cascade {
namespace {

template <class Sum>
using Block = std::array<Sum, kSampleBlock>;

template <class Sum>
Block<Sum> Plus(const Block<Sum>& a, const Block<Sum>& b, int sign = 1) {
  Block<Sum> result;
  for (size_t lane = 0; lane < kSampleBlock; ++lane) result[lane] = a[lane] + sign * b[lane];
  return result;
}

}  // namespace

template <class Sum>
SampleIntegrals<Sum>::SampleIntegrals(std::span<const ImageView> samples, bool with_tilted,
                                      std::byte* memory)
    : window_(samples[0].size()),
      stride_(Stride(samples.size())),
      sums_(reinterpret_cast<Sum*>(memory)) {
  ParallelFor(PaddedSamples(samples.size()) / kSampleBlock,
              [&](size_t block) { FillBlock(samples, block * kSampleBlock, with_tilted); });
}

template <class Sum>
void SampleIntegrals<Sum>::FillBlock(std::span<const ImageView> samples, size_t first,
                                     bool with_tilted) {
  const int width = window_.width;
  // For each x: the sum of the current row's pixels before it; of that over the rows so far; and of
  // that along the two diagonals up from x, between which the tilted integral lies.
  std::vector<Block<Sum>> row(width + 1);
  std::vector<Block<Sum>> upright(width + 1);
  std::vector<Block<Sum>> up_right(width + 1);
  std::vector<Block<Sum>> up_left(width + 1);
  const auto store = [&](int x, int y, bool tilted, const Block<Sum>& sums) {
    std::memcpy(sums_ + Offset(x, y, tilted) + first, sums.data(), sizeof(sums));
  };
  for (int y = 0; y <= window_.height; ++y) {
    for (size_t lane = 0; y > 0 && lane < kSampleBlock; ++lane) {
      const uint8_t* pixels = samples[std::min(first + lane, samples.size() - 1)].row(y - 1);
      Sum sum = 0;
      for (int x = 0; x < width; ++x) row[x + 1][lane] = sum += pixels[x];
    }
    for (int x = 0; x <= width; ++x) store(x, y, false, upright[x] = Plus(upright[x], row[x]));
    if (!with_tilted) continue;
    for (int x = width; x > 0; --x) up_left[x] = Plus(up_left[x - 1], row[x - 1]);
    for (int x = 0; x <= width; ++x) {
      up_right[x] = Plus(up_right[std::min(x + 1, width)], row[x]);
      store(x, y, true, Plus(up_right[x], up_left[x], -1));
    }
  }
}

template class SampleIntegrals<uint16_t>;
template class SampleIntegrals<uint32_t>;

std::vector<float> InverseNorms(std::span<const ImageView> samples) {
  std::vector<float> factors(PaddedSamples(samples.size()));
  ParallelFor(factors.size() / kSampleBlock, [&](size_t block) {
    for (size_t i = block * kSampleBlock; i < (block + 1) * kSampleBlock; ++i) {
      const ImageView sample = samples[std::min(i, samples.size() - 1)];
      int64_t sum = 0;
      int64_t squares = 0;
      for (int y = 1; y < sample.height - 1; ++y) {
        for (const int pixel : std::span(sample.row(y) + 1, sample.width - 2)) {
          sum += pixel;
          squares += pixel * pixel;
        }
      }
      const int64_t spread = (sample.width - 2) * (sample.height - 2) * squares - sum * sum;
      factors[i] = spread > 0 ? static_cast<float>(1 / std::sqrt(static_cast<double>(spread))) : 1;
    }
  });
  return factors;
}

}  // namespace cascade
