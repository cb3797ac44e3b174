#include "cascade/train/soft/mining.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <tuple>

#include "cascade/base/status_macros.h"
#include "cascade/detect/detect_steps.h"
#include "cascade/detect/suppress.h"
#include "cascade/eval/match.h"
#include "cascade/train/backgrounds.h"
#include "cascade/train/soft/examples.h"
#include "cascade/train/streams.h"

namespace cascade {
namespace {

// Enough for a tile to give its objects' windows and then its worst mistakes.
constexpr size_t kHitsPerTile = 512;
// Windows that overlap more than this are the same mistake.
constexpr double kSameMistake = 0.7;

struct Negative {
  float margin = 0;
  Sample sample;
};

struct PhotoYield {
  std::vector<Negative> negatives;
  int64_t windows = 0;
  int64_t false_alarms = 0;
  // Of a picture that is held back.
  std::vector<JudgedScore> judged;
  int64_t objects = 0;
};

// The very pixels that a scan saw.
Sample DescribeHit(const ScanImage& photo, const Level& level, const Hit& hit, Size window,
                   const SoftFamily& family, Random& random) {
  const int apron = family.apron();
  WindowPixels pixels(window, apron);
  const ImageView luma = pixels.luma();
  photo.Resample(ScanImage::kLuma, level.scale,
                 {hit.x - apron, hit.y - apron, luma.width, luma.height}, pixels.luma_pixels(),
                 luma.stride);
  if (photo.has_colour() && KeepsColour(random)) {
    const Box cells{hit.x / kCellSide, hit.y / kCellSide, window.width / kCellSide,
                    window.height / kCellSide};
    for (const auto plane : {ScanImage::kCr, ScanImage::kCb}) {
      Image& chroma = pixels.chroma[plane - ScanImage::kCr] = Image(cells.size());
      photo.Resample(plane, kCellSide * level.scale, cells, chroma.row(0), chroma.stride());
    }
  }
  return family.Describe(pixels);
}

// A crop counts as one object, and has no background to raise false alarms in.
void Judge(const Model& model, const Item& item, Size size, std::span<const Level> levels,
           std::span<const Hit> hits, PhotoYield& yield) {
  const Box whole{0, 0, size.width, size.height};
  std::vector<Object> objects = item.objects;
  std::erase_if(objects, [&](const Object& it) { return HasOtherLabel(it, model.spec().label); });
  if (item.kind == ItemKind::kCrop) objects = {{whole}, {.box = whole, .ignored = true}};
  yield.objects = std::ranges::count(objects, false, &Object::ignored);

  std::vector<Detection> found = MergeHits(model, levels, hits, {});
  for (Detection& detection : found) detection.box = Intersection(detection.box, whole);
  std::ranges::sort(found, RanksBefore);
  const std::vector<Match> matches = MatchDetections(found, objects);
  for (size_t i = 0; i < found.size(); ++i) {
    if (matches[i].kind == Match::kIgnored) continue;
    yield.judged.push_back({found[i].score, matches[i].kind == Match::kCorrect});
  }
}

// A few dozen objects do not show how low the weakest ones score, while millions of windows do show
// how high the background gets. So the threshold with the best F1 moves down, to just above that.
float LowInGap(float best, std::span<const JudgedScore> judged, float floor) {
  for (const JudgedScore& detection : judged) {
    if (!detection.correct && detection.score < best) floor = std::max(floor, detection.score);
  }
  return std::min(best, std::max(floor, 0.F) + 1);
}

Harvest Gather(std::vector<PhotoYield> yields, size_t quota) {
  Harvest harvest;
  std::vector<Negative> negatives;
  for (PhotoYield& yield : yields) {
    std::ranges::move(yield.negatives, std::back_inserter(negatives));
    harvest.windows += yield.windows;
    harvest.false_alarms += yield.false_alarms;
  }
  std::ranges::stable_sort(negatives, std::greater(), &Negative::margin);
  negatives.resize(std::min(negatives.size(), quota));
  for (Negative& negative : negatives) harvest.negatives.push_back(std::move(negative.sample));
  return harvest;
}

}  // namespace

std::vector<size_t> SoftMiner::PhotosFor(const Request& request) const {
  std::vector<size_t> photos = pictures_.photos();
  if (!request.with_held_back)
    std::erase_if(photos, [&](size_t it) { return plan_.held_back[it]; });
  photos.resize(std::min({photos.size(), request.max_photos, request.quota}));
  return photos;
}

absl::StatusOr<Harvest> SoftMiner::DrawAtRandom(const Request& request) {
  CASCADE_ASSIGN_OR_RETURN(const Model blank, Model::Create(plan_.blank));
  const std::vector<size_t> photos = PhotosFor(request);
  std::vector<PhotoYield> yields(photos.size());
  const auto draw = [&](size_t i, size_t /*number*/, const ScanImage& photo) -> absl::Status {
    CASCADE_ASSIGN_OR_RETURN(const auto levels, PlanPyramid(photo.luma().size(), blank, {}));
    Random random({plan_.settings.seed, kRandomNegativeStream, photos[i]});
    for (size_t tries = i; tries < request.quota && !levels.empty(); tries += photos.size()) {
      // The finer levels more often, as they have more windows.
      const double share = random.Uniform();
      const Level& level = levels[static_cast<size_t>(share * share * levels.size())];
      const Hit hit{.x = level.left + level.step * static_cast<int>(random.Below(level.columns)),
                    .y = level.top + level.step * static_cast<int>(random.Below(level.rows))};
      const Box box = ObjectInImage(level, blank, hit.x, hit.y);
      if (!IsNegative(pictures_.item(photos[i]), plan_.settings.label, box)) continue;
      yields[i].negatives.push_back(
          {0, DescribeHit(photo, level, hit, blank.window(), family_, random)});
    }
    yields[i].windows = yields[i].false_alarms = std::ssize(yields[i].negatives);
    return absl::OkStatus();
  };
  CASCADE_RETURN_IF_ERROR(pictures_.ForEach(photos, draw));
  return Gather(std::move(yields), request.quota);
}

absl::StatusOr<Harvest> SoftMiner::Mine(const Model& model, const Request& request) {
  const Scanner scanner(model);
  std::vector<size_t> items = PhotosFor(request);
  const size_t per_photo = 1 + request.quota * 1.5 / std::max<size_t>(items.size(), 1);
  for (const ExampleSource& source : plan_.sources) {
    if (request.with_held_back && plan_.held_back[source.item] &&
        pictures_.item(source.item).kind == ItemKind::kCrop) {
      items.push_back(source.item);
    }
  }

  std::vector<PhotoYield> yields(items.size());
  std::atomic<int64_t> windows = 0;
  const auto mine = [&](size_t i, size_t /*number*/, const ScanImage& photo) -> absl::Status {
    const Item& item = pictures_.item(items[i]);
    PhotoYield& yield = yields[i];
    CASCADE_ASSIGN_OR_RETURN(const auto levels, PlanPyramid(photo.luma().size(), model, {}));
    const ScanOptions options{
        .max_hits = SIZE_MAX, .best_per_tile = kHitsPerTile, .stop = pictures_.stop()};
    CASCADE_ASSIGN_OR_RETURN(std::vector<Hit> hits, scanner.Scan(photo, levels, options));
    if (plan_.held_back[items[i]]) Judge(model, item, photo.luma().size(), levels, hits, yield);
    if (item.kind != ItemKind::kPhoto) return absl::OkStatus();
    for (const Level& level : levels) yield.windows += level.windows();
    windows += yield.windows;

    std::ranges::stable_sort(hits, std::greater(), &Hit::margin);
    Random random({plan_.settings.seed, kHitOrderStream, items[i], model.spec().stages.size()});
    std::vector<Box> taken;
    for (const Hit& hit : hits) {
      if (taken.size() >= per_photo && hit.margin < 0) break;
      const Box box = ObjectInImage(levels[hit.level], model, hit.x, hit.y);
      if (!IsNegative(item, plan_.settings.label, box)) continue;
      yield.false_alarms += hit.margin >= 0;
      if (taken.size() >= per_photo ||
          std::ranges::any_of(taken, [&](const Box& it) { return Iou(it, box) > kSameMistake; })) {
        continue;
      }
      taken.push_back(box);
      yield.negatives.push_back({hit.margin, DescribeHit(photo, levels[hit.level], hit,
                                                         model.window(), family_, random)});
    }
    return absl::OkStatus();
  };
  CASCADE_RETURN_IF_ERROR(pictures_.ForEach(items, mine, [&](size_t done) {
    meter_.Mining(request.quota * done / items.size(), request.quota, windows);
  }));

  std::vector<JudgedScore> judged;
  int64_t objects = 0;
  for (const PhotoYield& yield : yields) {
    judged.insert(judged.end(), yield.judged.begin(), yield.judged.end());
    objects += yield.objects;
  }
  Harvest harvest = Gather(std::move(yields), request.quota);
  if (objects > 0) {
    const auto pictures =
        std::ranges::count_if(items, [&](size_t it) { return plan_.held_back[it]; });
    harvest.held_back = ComputeFigures(judged, objects, pictures);
    if (const auto& best = harvest.held_back->best_f1) {
      harvest.threshold = LowInGap(best->threshold, judged, model.spec().stages.back().threshold);
    }
  }
  return harvest;
}

}  // namespace cascade
