#include "tests/core/detect/reference.h"

#include <cmath>
#include <utility>

#include <opencv2/imgproc.hpp>

#include "cascade/detect/margin.h"
#include "cascade/features/haar.h"
#include "cascade/features/hog.h"
#include "cascade/image/mat.h"

namespace cascade {
namespace {

// The integral images of one level, in doubles, which hold these sums exactly.
class LevelSums {
 public:
  LevelSums(const cv::Mat1b& pixels, const Model& model) : window_(model.window()) {
    cv::integral(pixels, sums_, squares_, tilted_, CV_64F, CV_64F);
    if (model.family() == FeatureFamily::kHog) IntegrateGradients(pixels);
  }

  // False if a Haar model would find the window too flat.
  bool MoveTo(int x, int y) {
    x_ = x;
    y_ = y;
    const Box box = NormBox(window_);
    const double area = box.area();
    const double sum = Sum(sums_, box);
    // OpenCV's squares wrap at 32 bits.
    const double variance = area * std::fmod(Sum(squares_, box), 0x1p32) - sum * sum;
    if (variance <= 0) return false;
    inverse_norm_ = static_cast<float>(1 / std::sqrt(variance));
    return area * inverse_norm_ < kMaxFlatness;
  }

  bool GoesLeft(const HaarFeature& feature, const Node& node) const {
    float value = 0;
    for (const auto& [box, weight] : feature.boxes) {
      value +=
          weight * static_cast<float>(Sum(feature.tilted ? tilted_ : sums_, box, feature.tilted));
    }
    return value * inverse_norm_ < node.threshold;
  }

  bool GoesLeft(const LbpFeature& feature, const Node& node) const {
    const auto cell = [&](int column, int row) {
      const auto [x, y, width, height] = feature.cell;
      return Sum(sums_, {x + column * width, y + row * height, width, height});
    };
    constexpr Corner kClockwise[] = {{0, 0}, {1, 0}, {2, 0}, {2, 1},
                                     {2, 2}, {1, 2}, {0, 2}, {0, 1}};
    int code = 0;
    for (const auto [column, row] : kClockwise) code = 2 * code + (cell(column, row) >= cell(1, 1));
    return (node.subset[code / 32] >> code % 32 & 1) != 0;
  }

  bool GoesLeft(const HogFeature& feature, const Node& node) const {
    const auto part = static_cast<float>(Sum(gradients_[HogDirection(feature)], HogCell(feature)));
    const auto whole = static_cast<float>(Sum(gradients_.back(), HogBlock(feature)));
    return part / (whole + kHogEpsilon * HogScale(window_)) < node.threshold;
  }

 private:
  double Sum(const cv::Mat1d& plane, const Box& box, bool tilted = false) const {
    const auto at = [&, corners = CornersOf(box, tilted)](int i) {
      return plane(y_ + corners[i].y, x_ + corners[i].x);
    };
    return at(0) - at(1) - at(2) + at(3);
  }

  void IntegrateGradients(const cv::Mat1b& pixels) {
    gradients_.resize(kHogDirections + 1);
    for (cv::Mat1d& plane : gradients_) plane = cv::Mat1d::zeros(pixels.size());
    const auto at = [&](int x, int y) -> float {
      return pixels(std::clamp(y, 0, pixels.rows - 1), std::clamp(x, 0, pixels.cols - 1));
    };
    for (int y = 0; y < pixels.rows; ++y) {
      for (int x = 0; x < pixels.cols; ++x) {
        const float dx = at(x + 1, y) - at(x - 1, y);
        const float dy = at(x, y + 1) - at(x, y - 1);
        const auto passed = std::ranges::count_if(kHogBorders, [&](float border) {
          return (dy < 0 ? -dx : dx) <= std::abs(dy) * border;
        });
        gradients_.back()(y, x) = gradients_[(passed + 8) % kHogDirections](y, x) =
            std::rint(std::sqrt(dx * dx + dy * dy) * HogScale(window_));
      }
    }
    for (cv::Mat1d& plane : gradients_) cv::integral(plane.clone(), plane, CV_64F);
  }

  const Size window_;
  cv::Mat1d sums_;
  cv::Mat1d squares_;
  cv::Mat1d tilted_;
  std::vector<cv::Mat1d> gradients_;  // Each direction, then all.
  int x_ = 0;
  int y_ = 0;
  float inverse_norm_ = 0;
};

double StageSum(const ModelSpec& spec, const Stage& stage, const LevelSums& sums) {
  double sum = 0;
  for (const Tree& tree : stage.trees) {
    int next = 0;
    do {
      const Node& node = tree.nodes[next];
      const auto goes_left = [&](const auto& all) {
        return sums.GoesLeft(all[node.feature], node);
      };
      next = VisitStaged(goes_left, spec.features) ? node.left : node.right;
    } while (next > 0);
    sum += tree.leaves[-next];
  }
  return sum;
}

struct Verdict {
  bool passed_a_stage = false;
  bool accepted = false;
  double margin = 0;
};

// Tries each stage that follows `parent`, and so on down every branch.
void Follow(const ModelSpec& spec, int parent, const LevelSums& sums, Verdict& verdict) {
  bool leads_nowhere = true;
  for (int index = parent + 1; index < std::ssize(spec.stages); ++index) {
    const Stage& stage = spec.stages[index];
    if (stage.parent.value_or(index - 1) != parent) continue;
    leads_nowhere = false;
    const double sum = StageSum(spec, stage, sums);
    if (sum < stage.PassMark()) continue;
    verdict.passed_a_stage = true;
    verdict.margin += (sum - stage.PassMark()) * MarginWeight(stage, spec.stages.size());
    Follow(spec, index, sums, verdict);
  }
  verdict.accepted |= leads_nowhere;
}

}  // namespace

std::vector<Hit> ScanByReference(const Model& model, ImageView grey, std::span<const Level> levels,
                                 bool skip_after_rejection) {
  std::vector<Hit> hits;
  for (int index = 0; index < std::ssize(levels); ++index) {
    const Level& level = levels[index];
    cv::Mat1b pixels;
    cv::resize(AsMat(grey), pixels, {level.size.width, level.size.height}, 0, 0,
               cv::INTER_LINEAR_EXACT);
    LevelSums sums(pixels, model);
    for (int y = 0; y < level.rows * level.step; y += level.step) {
      for (int x = 0; x < level.columns * level.step; x += level.step) {
        if (!sums.MoveTo(x, y) && model.family() == FeatureFamily::kHaar) continue;
        Verdict verdict;
        Follow(model.spec(), -1, sums, verdict);
        if (verdict.accepted) {
          hits.push_back({index, x, y, static_cast<float>(verdict.margin)});
        } else if (!verdict.passed_a_stage && skip_after_rejection) {
          x += level.step;
        }
      }
    }
  }
  return hits;
}

}  // namespace cascade
