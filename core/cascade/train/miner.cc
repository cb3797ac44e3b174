#include "cascade/train/miner.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/base/try_each.h"
#include "cascade/boost/random.h"
#include "cascade/train/streams.h"
#include "cascade/train/tiles.h"

namespace cascade {
namespace {

// A refill aims to draw on so many photos, or on fewer if they would have more pixels than this:
// decoding a large photo takes far longer than finding its share of an early stage's negatives.
constexpr size_t kPhotosPerRefill = 192;
constexpr int64_t kPixelsPerRefill = 200'000'000;
// So many are searched at once.
constexpr size_t kPhotosPerBatch = 32;
// A photo may give this many times its share, so that busy photos make up for plain ones without
// crowding them out.
constexpr double kMaxShares = 3;

size_t Digest(ImageView packed) {
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(packed.pixels), static_cast<size_t>(packed.size().area())});
}

struct Find {
  uint64_t rank = 0;  // Random: of too many finds, the lowest are taken.
  WindowOrigin origin;
  Image pixels;
  size_t digest = 0;
};

// What a tile, or all the tiles of a visit, gave.
struct Yield {
  absl::Status status;
  std::vector<Find> finds;
  int64_t passed = 0;
  bool left_some = false;
};

}  // namespace

// One turn of one photo.
struct Miner::Visit {
  uint32_t photo = 0;
  int64_t max_windows = 0;
  size_t max_finds = 0;
  // The tiles before the photo's next one that this refill has already taken everything from.
  size_t emptied_tiles = 0;

  int64_t photo_pixels = 0;
  size_t photo_tiles = 0;
  size_t tiles = 0;
  int64_t windows = 0;
  Yield yield;
};

Miner::Miner(Pictures& pictures, Size window, uint64_t seed)
    : pictures_(pictures), seed_(seed), negatives_(window) {
  state_.next_tile.resize(pictures.photos().size());
}

absl::Status Miner::Restore(MinerState state) {
  absl::Status misfit =
      absl::FailedPreconditionError("the checkpoint's negatives do not fit the job's photos");
  const size_t photos = pictures_.photos().size();
  if (state.next_tile.size() != photos || state.next_photo >= photos) return misfit;
  std::vector<std::vector<size_t>> by_photo(photos);
  for (size_t i = 0; i < state.negatives.size(); ++i) {
    if (state.negatives[i].photo >= photos) return misfit;
    by_photo[state.negatives[i].photo].push_back(i);
  }

  const Size window = negatives_.window();
  negatives_ = WindowSet(window, state.negatives.size());
  const auto cut_out = [&](size_t photo) -> absl::Status {
    if (by_photo[photo].empty()) return absl::OkStatus();
    CASCADE_ASSIGN_OR_RETURN(const auto picture, pictures_.Get(pictures_.photos()[photo]));
    if (!picture) return misfit;
    const ImageView image = picture->luma();
    for (const size_t i : by_photo[photo]) {
      const auto& [unused, level, x, y] = state.negatives[i];
      const Box box = {x, y, window.width, window.height};
      if (level.width > image.width || level.height > image.height ||
          Intersection(box, {0, 0, level.width, level.height}) != box) {
        return misfit;
      }
      negatives_.Set(i, Resample(image, level, box));
    }
    return absl::OkStatus();
  };
  CASCADE_RETURN_IF_ERROR(TryEach(photos, cut_out));

  state_ = std::move(state);
  digests_.clear();
  for (const ImageView negative : negatives_.Views()) digests_.push_back(Digest(negative));
  held_ = {digests_.begin(), digests_.end()};
  return absl::OkStatus();
}

void Miner::Keep(const std::vector<bool>& keep) {
  negatives_.Keep(keep);
  size_t kept = 0;
  for (size_t i = 0; i < keep.size(); ++i) {
    if (keep[i]) {
      state_.negatives[kept] = state_.negatives[i];
      digests_[kept++] = digests_[i];
    } else {
      held_.erase(digests_[i]);
    }
  }
  state_.negatives.resize(kept);
  digests_.resize(kept);
}

void Miner::DropRejected(const Scanner& scanner) {
  const auto before = static_cast<double>(negatives_.size());
  Keep(scanner.Accepts(negatives_.Views()));
  state_.expected_ratio *= (static_cast<double>(negatives_.size()) + 1) / (before + 1);
}

double Miner::WindowsOnOffer() const {
  constexpr double kWindowsPerPixel = 1.7;  // Over all levels of a pyramid.
  if (state_.exhausted) return 0;
  return kWindowsPerPixel * static_cast<double>(state_.photo_pixels * pictures_.photos().size());
}

absl::Status Miner::Search(const Scanner& scanner, const StopCheck& stop, Visit& visit) const {
  const size_t item = pictures_.photos()[visit.photo];
  CASCADE_ASSIGN_OR_RETURN(const auto picture, pictures_.Get(item));
  const ImageView photo = picture ? picture->luma() : ImageView();
  const Size window = negatives_.window();
  const std::vector<MiningTile> plan = PlanMiningTiles(photo.size(), window);
  const auto order = Random({seed_, kTileOrderStream, visit.photo}).Permutation(plan.size());
  const auto tile_at = [&](size_t i) {
    return order[(state_.next_tile[visit.photo] + i) % plan.size()];
  };
  visit.photo_pixels = photo.size().area();
  visit.photo_tiles = plan.size();
  while (visit.emptied_tiles + visit.tiles < plan.size() && visit.windows < visit.max_windows) {
    visit.windows += plan[tile_at(visit.tiles++)].windows();
  }

  const auto search_tile = [&](size_t index, Yield& yield) -> absl::Status {
    if (ShouldStop(stop)) return absl::CancelledError("mining was stopped");
    const Level& level = plan[index].level;
    CASCADE_ASSIGN_OR_RETURN(ScannedTile tile, ScanTile(scanner, photo, plan[index]));
    std::erase_if(tile.hits, [&](const Hit& hit) {
      return !pictures_.IsBackground(
          item, WindowInImage(level, window, tile.region.x + hit.x, tile.region.y + hit.y));
    });
    yield.passed = std::ssize(tile.hits);
    Random random(
        {seed_, kHitOrderStream, visit.photo, index, scanner.model().spec().stages.size()});
    absl::flat_hash_set<size_t> found;
    while (!tile.hits.empty() && yield.finds.size() < visit.max_finds) {
      std::swap(tile.hits[random.Below(tile.hits.size())], tile.hits.back());
      const Hit hit = tile.hits.back();
      tile.hits.pop_back();
      Image pixels =
          Image::CopyOf(tile.pixels.view().Crop({hit.x, hit.y, window.width, window.height}));
      const size_t digest = Digest(pixels);
      if (held_.contains(digest) || !found.insert(digest).second) continue;
      // Each tile gives its first before any gives its second.
      yield.finds.push_back(
          {yield.finds.size() << 32 | random.Next() >> 32,
           {visit.photo, level.size, tile.region.x + hit.x, tile.region.y + hit.y},
           std::move(pixels),
           digest});
    }
    yield.left_some = !tile.hits.empty();
    return absl::OkStatus();
  };
  std::vector<Yield> yields(visit.tiles);
  ParallelFor(yields.size(),
              [&](size_t i) { yields[i].status = search_tile(tile_at(i), yields[i]); });

  Yield& all = visit.yield;
  for (Yield& yield : yields) {
    CASCADE_RETURN_IF_ERROR(yield.status);
    all.passed += yield.passed;
    all.left_some |= yield.left_some;
    std::ranges::move(yield.finds, std::back_inserter(all.finds));
  }
  std::ranges::stable_sort(all.finds, {}, &Find::rank);
  if (all.finds.size() > visit.max_finds) {
    all.finds.resize(visit.max_finds);
    all.left_some = true;
  }
  return absl::OkStatus();
}

absl::StatusOr<MiningTally> Miner::Refill(
    const Scanner& scanner, size_t quota, double min_ratio, const StopCheck& stop,
    const std::function<void(const MiningTally&)>& on_progress) {
  if (negatives_.size() > quota) {
    std::vector<bool> keep(negatives_.size());
    std::fill(keep.end() - quota, keep.end(), true);
    Keep(keep);
    state_.exhausted = false;
  }
  MiningTally tally = {.acceptance_ratio = state_.expected_ratio};
  const size_t wanted = quota - negatives_.size();
  std::vector<size_t> emptied_tiles(pictures_.photos().size());
  std::vector<bool> emptied(pictures_.photos().size());
  size_t photos_left = pictures_.photos().size();

  while (negatives_.size() < quota && !state_.exhausted) {
    const size_t photos = std::clamp<size_t>(kPixelsPerRefill / (state_.photo_pixels + 1),
                                             kPhotosPerBatch / 2, kPhotosPerRefill);
    const double share = static_cast<double>(wanted) / std::min(photos_left, photos);
    const double ratio = (tally.passed + 1.0) / (tally.scanned + 1 / state_.expected_ratio);
    std::vector<Visit> visits(std::min({photos_left, photos, kPhotosPerBatch}));
    for (Visit& visit : visits) {
      do {
        visit.photo = std::exchange(state_.next_photo, (state_.next_photo + 1) % emptied.size());
      } while (emptied[visit.photo]);
      visit.max_windows = static_cast<int64_t>(std::min(std::ceil(share / ratio), 1e15));
      visit.max_finds = static_cast<size_t>(std::ceil(share * kMaxShares));
      visit.emptied_tiles = emptied_tiles[visit.photo];
    }
    ParallelFor(visits.size(),
                [&](size_t i) { visits[i].yield.status = Search(scanner, stop, visits[i]); });

    // Each photo gives its first before any gives its second, in case there are too many.
    bool overflow = false;
    for (size_t turn = 0; turn < visits[0].max_finds; ++turn) {
      for (const Visit& visit : visits) {
        if (turn >= visit.yield.finds.size()) continue;
        const Find& find = visit.yield.finds[turn];
        overflow |= negatives_.size() == quota;
        if (overflow || !held_.insert(find.digest).second) continue;
        negatives_.Append(find.pixels);
        digests_.push_back(find.digest);
        state_.negatives.push_back(find.origin);
      }
    }
    state_.photo_pixels = 0;
    for (const Visit& visit : visits) {
      CASCADE_RETURN_IF_ERROR(visit.yield.status);
      state_.photo_pixels += visit.photo_pixels / std::ssize(visits);
      tally.scanned += visit.windows;
      tally.passed += visit.yield.passed;
      state_.next_tile[visit.photo] += visit.tiles;
      size_t& run = emptied_tiles[visit.photo];
      run = visit.yield.left_some || overflow ? 0 : run + visit.tiles;
      emptied[visit.photo] = run == visit.photo_tiles;
      photos_left -= emptied[visit.photo];
    }
    state_.exhausted = photos_left == 0;
    tally.acceptance_ratio = tally.passed / std::max<double>(tally.scanned, 1);
    if (on_progress) on_progress(tally);
    // Hits come in clusters, so a poor start proves little: allow for a lucky photo to come.
    if (tally.passed + 1 + wanted / 4.0 <= min_ratio * tally.scanned) break;
  }
  if (tally.passed > 0) state_.expected_ratio = tally.acceptance_ratio;
  return tally;
}

}  // namespace cascade
