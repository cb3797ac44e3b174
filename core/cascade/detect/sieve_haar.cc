// Finds the cheapest way to compute a Haar feature in 16 bits.

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "cascade/detect/sieve.h"

namespace cascade {
namespace {

constexpr double kLargest = 32700;  // A little less than fits a signed lane.
constexpr size_t kMaxParts = 48;    // Beyond this the exact kernel is quicker.
// Covers the rounding of the deviation to 16 bits and all float arithmetic, ours and the model's.
constexpr double kThresholdSlack = 5e-4;

struct Term {
  Box box;
  double weight = 0;
};
using Terms = absl::InlinedVector<Term, 4>;

// The largest magnitude that the feature can take. Overlapping boxes cancel, so the plane is cut at
// every edge and each piece counted with its net weight.
double Range(Terms terms, bool tilted) {
  absl::InlinedVector<int, 6> xs;
  absl::InlinedVector<int, 6> ys;
  for (auto& [box, weight] : terms) {
    // On diagonal axes a tilted box is upright, and every other point is a pixel.
    if (tilted) box = {box.x + box.y, box.y - box.x, 2 * box.width, 2 * box.height};
    xs.insert(xs.end(), {box.x, box.right()});
    ys.insert(ys.end(), {box.y, box.bottom()});
  }
  std::ranges::sort(xs);
  std::ranges::sort(ys);
  double mass[2] = {0, 0};
  for (size_t i = 1; i < xs.size(); ++i) {
    for (size_t j = 1; j < ys.size(); ++j) {
      const Box piece{xs[i - 1], ys[j - 1], xs[i] - xs[i - 1], ys[j] - ys[j - 1]};
      double net = 0;
      for (const auto& [box, weight] : terms) net += Intersection(box, piece).empty() ? 0 : weight;
      const int64_t pixels = tilted ? (piece.area() + 1) / 2 : piece.area();
      mass[net < 0] += std::abs(net) * pixels;
    }
  }
  return 255 * std::max(mass[0], mass[1]);
}

// Halves the box until each part's sum fits 16 bits.
void Divide(const Term& term, bool tilted, Terms& parts) {
  if (parts.size() > kMaxParts) return;
  if (term.box.area() * (tilted ? 2 : 1) <= kMaxSievePixels) return parts.push_back(term);
  Term first = term;
  Term second = term;
  if (term.box.width >= term.box.height) {
    const int half = first.box.width /= 2;
    second.box = {term.box.x + half, term.box.y + (tilted ? half : 0), term.box.width - half,
                  term.box.height};
  } else {
    const int half = first.box.height /= 2;
    second.box = {term.box.x - (tilted ? half : 0), term.box.y + half, term.box.width,
                  term.box.height - half};
  }
  Divide(first, tilted, parts);
  Divide(second, tilted, parts);
}

// If shared corners merge into the weights 1 -1 -1 1 and 2 -2, rewrites the boxes in that order.
bool MergeIntoEdge(SieveBox& first, SieveBox& second, int second_weight) {
  absl::InlinedVector<std::pair<int, int32_t>, 8> corners;  // Weight and offset.
  for (int i = 0; i < 8; ++i) {
    const int32_t offset = (i < 4 ? first : second).corners[i % 4];
    const int weight = (i < 4 ? 1 : second_weight) * (i % 4 == 0 || i % 4 == 3 ? 1 : -1);
    const auto same = std::ranges::find(corners, offset, &std::pair<int, int32_t>::second);
    (same == corners.end() ? corners.emplace_back(0, offset) : *same).first += weight;
  }
  std::ranges::sort(corners);
  if (!std::ranges::equal(corners, std::array{-2, -1, -1, 1, 1, 2}, {},
                          &std::pair<int, int32_t>::first)) {
    return false;
  }
  first.corners = {corners[3].second, corners[1].second, corners[2].second, corners[4].second};
  second.corners = {corners[5].second, corners[0].second};
  return true;
}

class SplitCompiler {
 public:
  SplitCompiler(const HaarFeature& feature, double sign, SieveCode& code)
      : tilted_(feature.tilted), code_(code) {
    for (const auto& [box, weight] : feature.boxes) terms_.push_back({box, sign * weight});
  }

  // `threshold` is in 65536ths of the stored deviation.
  bool Compile(double threshold) {
    split_.first_box = static_cast<int32_t>(code_.boxes.size());
    const double reach = std::max(Range(terms_, tilted_), std::abs(threshold));
    const double unit = CompileWhole(reach) ? std::abs(terms_[0].weight) : CompileScaled(reach);
    if (unit == 0) return false;
    const double slack = std::abs(threshold / unit) * kThresholdSlack;
    split_.above = Splat(static_cast<int>(std::ceil(threshold / unit + slack)));
    split_.below = Splat(static_cast<int>(std::ceil(threshold / unit - slack)) - 1);
    code_.haar.push_back(split_);
    return true;
  }

 private:
  SieveBox BoxOf(const Box& box, double weight) const {
    return {code_.layout.Offsets(tilted_ ? 1 : 0, box, tilted_), Splat(std::lrint(weight))};
  }

  // Only where the model's own float arithmetic is exact too: whole weights, sums under 2^24.
  bool CompileWhole(double reach) {
    double gross = 0;
    for (const auto& [box, weight] : terms_) {
      if (weight != std::floor(weight)) return false;
      gross += std::abs(weight) * 255 * box.area() * (tilted_ ? 2 : 1);
    }
    if (terms_.size() < 2 || std::abs(terms_[0].weight) != 1 || reach > kLargest ||
        gross > 0x1p24) {
      return false;
    }
    for (const auto& [box, weight] : terms_) code_.boxes.push_back(BoxOf(box, weight));
    SieveBox* boxes = &code_.boxes[split_.first_box];
    if (terms_[0].weight < 0) {
      std::ranges::rotate(boxes[0].corners, boxes[0].corners.begin() + 2);
    }
    if (terms_.size() == 3) {
      split_.form = HaarForm::kThreeBoxes;
    } else {
      const bool edge = MergeIntoEdge(boxes[0], boxes[1], static_cast<int>(terms_[1].weight));
      split_.form = edge ? HaarForm::kEdge : HaarForm::kTwoBoxes;
    }
    return true;
  }

  // Returns what one step of the 16-bit value stands for, or 0.
  double CompileScaled(double reach) {
    Terms parts;
    for (const Term& term : terms_) Divide(term, tilted_, parts);
    if (parts.size() > kMaxParts) return 0;
    // Each part loses up to 1 by truncation and up to a half by the rounding of its weight.
    const int error = static_cast<int>(parts.size() * 3 / 2 + 1);
    double unit = std::max(reach / (kLargest - 2 * error), 1e-20);
    for (const Term& part : parts) unit = std::max(unit, std::abs(part.weight) * 65536 / 65535);

    std::ranges::sort(parts, std::greater(), &Term::weight);
    for (const auto& [box, weight] : parts) {
      code_.boxes.push_back(BoxOf(box, std::abs(weight) / unit * 65536));
      ++(weight > 0 ? split_.added : split_.subtracted);
    }
    split_.error = Splat(error);
    return unit;
  }

  const bool tilted_;
  SieveCode& code_;
  Terms terms_;
  SieveHaarSplit split_;
};

}  // namespace

bool CompileHaarSplit(const HaarFeature& feature, float threshold, bool inverted, Size window,
                      SieveCode& code) {
  const double sign = inverted ? -1 : 1;
  const double per_deviation = static_cast<double>(threshold) * NormBox(window).area();
  return SplitCompiler(feature, sign, code).Compile(sign * per_deviation * 65536 / kDeviationScale);
}

}  // namespace cascade
