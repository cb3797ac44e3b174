#include "cascade/train/soft/patch_family.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/train/soft/examples.h"
#include "cascade/train/streams.h"

namespace cascade {
namespace {

// The share of an object's pixels, those with the strongest gradients, that count as edges.
constexpr double kEdgeShare = 0.25;

// The least value of a bin. Bins are finest round 0, where most values lie.
float BinStart(int bin) {
  const float root = static_cast<float>(bin - 128) / 128;
  return root * std::abs(root);
}

// The points of the window that lie on the object and on an edge, strongest first.
std::vector<Cell> EdgePoints(const PatchPlanes& planes, int reach, Size window,
                             const std::vector<cv::Point2f>& outline) {
  std::vector<Cell> points;
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      if (outline.size() < 3 || cv::pointPolygonTest(outline, {x + 0.5F, y + 0.5F}, false) >= 0) {
        points.push_back({x, y});
      }
    }
  }
  std::ranges::stable_sort(points, std::greater(), [&](Cell at) {
    return planes.pixel(PatchFilter::kSobelX, reach + at.x, reach + at.y) +
           planes.pixel(PatchFilter::kSobelY, reach + at.x, reach + at.y);
  });
  points.resize(static_cast<size_t>(std::ceil(points.size() * kEdgeShare)));
  return points;
}

// Nothing if the patch is flat.
std::optional<PatchFeature> CutPatch(const PatchPlanes& planes, int reach, PatchFeature patch) {
  std::vector<double> values;
  for (int y = patch.box.y; y < patch.box.bottom(); ++y) {
    for (int x = patch.box.x; x < patch.box.right(); ++x) {
      values.push_back(planes.pixel(patch.filter, reach + x, reach + y));
    }
  }
  const double mean = std::reduce(values.begin(), values.end()) / values.size();
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  if (squares < values.size()) return std::nullopt;
  // Each rounding error is carried on to the next pixel, so that the sum is exactly 0.
  constexpr double kNorm = 2000;
  double exact = 0;
  int rounded = 0;
  for (const double value : values) {
    exact += (value - mean) * kNorm / std::sqrt(squares);
    patch.pixels.push_back(static_cast<int16_t>(std::lround(exact) - rounded));
    rounded += patch.pixels.back();
  }
  return patch;
}

class DictionaryPool : public FeaturePool {
 public:
  DictionaryPool(const SampleMatrix& matrix, size_t patches, size_t drawn, uint64_t seed)
      : matrix_(matrix), patches_(patches), drawn_(drawn), random_({seed}) {}

  BinKind kind() const override { return BinKind::kOrdered; }

  std::vector<FeatureId> Draw() override {
    const std::vector<size_t> order = random_.Permutation(patches_);
    return {order.begin(), order.begin() + drawn_};
  }

  const uint8_t* Bins(FeatureId feature, std::vector<uint8_t>& /*scratch*/) const override {
    return matrix_.row(feature);
  }

 private:
  const SampleMatrix& matrix_;
  const size_t patches_;
  const size_t drawn_;
  Random random_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<PatchFamily>> PatchFamily::Create(const SoftPlan& plan,
                                                                 Pictures& pictures) {
  const TrainOptions& settings = plan.settings;
  const PatchOptions& options = settings.soft.patches;
  const bool paper = settings.soft.recipe == SoftRecipe::kPaper;
  auto family = std::make_unique<PatchFamily>();
  family->reach_ = *options.max_side / 2 + *options.blur;
  family->draws_all_ = paper;

  // The paper's donors are not trained on, so they must leave some examples over.
  const size_t wanted =
      std::min<size_t>(*options.dictionary_images, paper ? (plan.examples + 1) / 2 : plan.examples);
  const std::vector<size_t> order =
      Random({settings.seed, kDictionaryStream}).Permutation(plan.examples);
  // More are tried than are wanted, as some may be held back or of no use.
  std::vector<std::vector<PatchFeature>> cut(std::min(order.size(), 3 * wanted));
  const int points =
      CeilDiv(*options.points * *options.dictionary_images, static_cast<int>(wanted));
  const auto cut_patches = [&](const Example& example) {
    if (plan.held_back[example.item] || !Fits(example, plan)) return;
    Random random({settings.seed, kDictionaryStream, example.index});
    Pose pose = PlainPose(example, plan);
    pose.mirrored = *settings.mirror && random.Below(2) == 1;
    const PatchPlanes planes =
        family->Filter(CutWindow(example, pose, plan.blank, family->apron()));
    std::vector<cv::Point2f> outline;
    for (const Point point : example.outline) {
      const Point placed = InWindow(point, pose, plan.blank);
      outline.emplace_back(placed.x, placed.y);
    }
    const std::vector<Cell> edges = EdgePoints(planes, family->reach_, plan.blank.window, outline);
    for (int point = 0; point < points && !edges.empty(); ++point) {
      const Cell at = edges[random.Below(edges.size())];
      const int half =
          *options.min_side / 2 +
          static_cast<int>(random.Below((*options.max_side - *options.min_side) / 2 + 1));
      for (int filter = 0; filter < kPatchFilters; ++filter) {
        const Box box{at.x - half, at.y - half, 2 * half + 1, 2 * half + 1};
        auto patch = CutPatch(planes, family->reach_,
                              {static_cast<PatchFilter>(filter), box, *options.blur});
        if (patch) cut[order[example.index]].push_back(*std::move(patch));
      }
    }
  };
  CASCADE_RETURN_IF_ERROR(ForEachExample(
      plan, pictures, [&](size_t index) { return order[index] < cut.size(); }, cut_patches));

  for (size_t place = 0; place < cut.size() && family->donors_.size() < wanted; ++place) {
    if (cut[place].empty()) continue;
    family->donors_.push_back(std::ranges::find(order, place) - order.begin());
    for (PatchFeature& patch : cut[place]) {
      family->templates_.emplace_back(patch);
      family->dictionary_.push_back(std::move(patch));
    }
  }
  if (family->dictionary_.empty()) {
    return absl::InvalidArgumentError("the examples show no edges to cut patches from");
  }
  return family;
}

uint8_t PatchFamily::Bin(float value) {
  int bin = std::clamp(
      128 + static_cast<int>(std::floor(std::copysign(128 * std::sqrt(std::abs(value)), value))), 0,
      255);
  // The root is rounded, and a split compares with the bin's start itself.
  if (bin > 0 && value < BinStart(bin)) --bin;
  if (bin < 255 && value >= BinStart(bin + 1)) ++bin;
  return bin;
}

PatchPlanes PatchFamily::Filter(const WindowPixels& pixels) const {
  constexpr int kApron = PatchPlanes::kApron;
  const ImageView luma = pixels.luma();
  const Size size{luma.width - 2 * kApron, luma.height - 2 * kApron};
  PatchPlanes planes(size);
  planes.Compute(luma.row(kApron) + kApron, luma.stride, size);
  return planes;
}

Sample PatchFamily::DescribeAt(const PatchPlanes& planes, int x, int y) const {
  Sample sample(templates_.size());
  std::ranges::transform(templates_, sample.begin(), [&](const PatchTemplate& patch) {
    return Bin(PatchValue(patch, planes, reach_ + x, reach_ + y));
  });
  return sample;
}

std::unique_ptr<FeaturePool> PatchFamily::NewPool(const SampleMatrix& matrix, uint64_t seed) const {
  // Choosing from a part of the dictionary spreads the stumps over more of it.
  const size_t drawn = draws_all_ ? dictionary_.size() : 1 + (dictionary_.size() - 1) / 4;
  return std::make_unique<DictionaryPool>(matrix, dictionary_.size(), drawn, seed);
}

Node PatchFamily::AddSplit(FeatureId feature, int first_right, ModelSpec& spec) const {
  auto& features = std::get<std::vector<PatchFeature>>(spec.features);
  const auto index = std::ranges::find(features, dictionary_[feature]) - features.begin();
  if (index == std::ssize(features)) features.push_back(dictionary_[feature]);
  return {.feature = static_cast<int>(index), .threshold = BinStart(first_right)};
}

}  // namespace cascade
