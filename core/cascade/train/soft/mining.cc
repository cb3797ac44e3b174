#include "cascade/train/soft/mining.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>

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
  HitOrigin origin;
  Sample sample;
};

// What a model found in pictures that are held back.
struct Verdicts {
  std::vector<JudgedScore> judged;
  int64_t objects = 0;
};

// A crop counts as one object, and has no background to raise false alarms in.
void Judge(const Model& model, const Item& item, Size size, std::span<const Level> levels,
           std::span<const Hit> hits, Verdicts& yield) {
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

}  // namespace

struct SoftMiner::PhotoYield : Verdicts {
  std::vector<Negative> negatives;
  int64_t windows = 0;
  int64_t false_alarms = 0;
};

// From the very pixels that a scan saw.
Sample SoftMiner::Describe(const ScanImage& photo, const Level& level,
                           const HitOrigin& origin) const {
  const Hit& hit = origin.hit;
  const Size window = plan_.blank.window;
  const int apron = family_.apron();
  WindowPixels pixels(window, apron);
  const ImageView luma = pixels.luma();
  photo.Resample(ScanImage::kLuma, level.scale,
                 {hit.x - apron, hit.y - apron, luma.width, luma.height}, pixels.luma_pixels(),
                 luma.stride);
  Random random({plan_.settings.seed, kHitOrderStream, origin.item,
                 static_cast<uint64_t>(hit.level), static_cast<uint64_t>(hit.x),
                 static_cast<uint64_t>(hit.y)});
  if (photo.has_colour() && KeepsColour(random)) {
    const Box cells{hit.x / kCellSide, hit.y / kCellSide, window.width / kCellSide,
                    window.height / kCellSide};
    for (const auto plane : {ScanImage::kCr, ScanImage::kCb}) {
      Image& chroma = pixels.chroma[plane - ScanImage::kCr] = Image(cells.size());
      photo.Resample(plane, kCellSide * level.scale, cells, chroma.row(0), chroma.stride());
    }
  }
  return family_.Describe(pixels);
}

Harvest SoftMiner::Gather(std::vector<PhotoYield> yields, size_t quota) {
  Harvest harvest;
  std::vector<Negative> all;
  for (PhotoYield& yield : yields) {
    std::ranges::move(yield.negatives, std::back_inserter(all));
    harvest.windows += yield.windows;
    harvest.false_alarms += yield.false_alarms;
  }
  std::ranges::stable_sort(all, std::greater(),
                           [](const Negative& it) { return it.origin.hit.margin; });
  all.resize(std::min(all.size(), quota));
  for (size_t i = 0; i < origins_.size() && std::ssize(all) < *plan_.settings.negatives; ++i) {
    all.push_back({origins_[i], std::move(negatives_[i])});
  }
  origins_.clear();
  negatives_.clear();
  for (auto& [origin, sample] : all) {
    origins_.push_back(origin);
    negatives_.push_back(std::move(sample));
  }
  return harvest;
}

absl::Status SoftMiner::Restore(std::vector<HitOrigin> origins) {
  CASCADE_ASSIGN_OR_RETURN(const Model blank, Model::Create(plan_.blank));
  std::map<size_t, std::vector<size_t>> by_item;
  for (size_t i = 0; i < origins.size(); ++i) by_item[origins[i].item].push_back(i);
  std::vector<size_t> items = pictures_.photos();
  std::erase_if(items, [&](size_t it) { return !by_item.contains(it); });

  std::vector<Sample> samples(origins.size());
  const auto describe = [&](size_t i, size_t /*number*/, const ScanImage& photo) -> absl::Status {
    CASCADE_ASSIGN_OR_RETURN(const auto levels, PlanPyramid(photo.luma().size(), blank, {}));
    for (const size_t index : by_item.at(items[i])) {
      const auto level = static_cast<size_t>(origins[index].hit.level);
      if (level < levels.size()) samples[index] = Describe(photo, levels[level], origins[index]);
    }
    return absl::OkStatus();
  };
  CASCADE_RETURN_IF_ERROR(pictures_.ForEach(items, describe));
  if (std::ranges::any_of(samples, &Sample::empty)) {
    return absl::FailedPreconditionError("the checkpoint's negatives do not fit the job's photos");
  }
  negatives_ = std::move(samples);
  origins_ = std::move(origins);
  return absl::OkStatus();
}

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
      const auto number = static_cast<int>(share * share * levels.size());
      const Level& level = levels[number];
      const Hit hit{.level = number,
                    .x = level.left + level.step * static_cast<int>(random.Below(level.columns)),
                    .y = level.top + level.step * static_cast<int>(random.Below(level.rows))};
      const Box box = ObjectInImage(level, blank, hit.x, hit.y);
      if (!pictures_.IsBackground(photos[i], box)) continue;
      yields[i].negatives.push_back({{photos[i], hit}, Describe(photo, level, {photos[i], hit})});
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
    std::vector<Box> taken;
    for (const Hit& hit : hits) {
      if (taken.size() >= per_photo && hit.margin < 0) break;
      const Box box = ObjectInImage(levels[hit.level], model, hit.x, hit.y);
      if (!pictures_.IsBackground(items[i], box)) continue;
      yield.false_alarms += hit.margin >= 0;
      if (taken.size() >= per_photo ||
          std::ranges::any_of(taken, [&](const Box& it) { return Iou(it, box) > kSameMistake; })) {
        continue;
      }
      taken.push_back(box);
      yield.negatives.push_back(
          {{items[i], hit}, Describe(photo, levels[hit.level], {items[i], hit})});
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
