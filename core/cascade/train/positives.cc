#include "cascade/train/positives.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/boost/random.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/train/bilinear.h"
#include "cascade/train/samples.h"
#include "cascade/train/streams.h"
#include "cascade/train/warnings.h"

namespace cascade {
namespace {

// Distorted pictures are painted on so many of the backgrounds.
constexpr size_t kSceneryPhotos = 48;
// Progress is reported after so many files.
constexpr size_t kSourcesPerBatch = 128;

// An example, and the part of its picture that a window shows.
struct Example {
  ImageView picture;
  Box box;
  double width = box.width;
  double height = box.height;
};

// A scan sees an object through a window of one shape, so this keeps the box's centre and area
// instead of stretching it. Nothing if the window could hardly match the box.
std::optional<Example> FrameObject(ImageView photo, const Box& box, Size window) {
  const Box visible = Intersection(box, {0, 0, photo.width, photo.height});
  if (box.empty() || visible.area() < box.area() / 4 * 3 || visible.empty()) return std::nullopt;
  const double scale = std::sqrt(static_cast<double>(box.area()) / window.area());
  const double stretch = scale * window.width / box.width;
  if (scale < 0.5 || std::max(stretch, 1 / stretch) > 1.5) return std::nullopt;
  return Example{photo, box, scale * window.width, scale * window.height};
}

// Resamples as the scanner does, without smoothing. With `jitter`, a little off, as a scan's grid
// of places and sizes will be.
Image Cut(const Example& example, Size window, Random* jitter) {
  const auto within = [&](double limit) { return jitter ? jitter->Within(limit) : 0; };
  static const double kShift = 0.75, kScale = 0.05, kTurn = 0.05;
  const double shift_x = within(kShift);
  const double shift_y = within(kShift);
  const double scale = 1 + within(kScale);
  const double stretch = 1 + within(0.03);
  const double angle = within(kTurn);
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const double step_x = example.width / window.width * scale * stretch;
  const double step_y = example.height / window.height * scale / stretch;
  const double centre_x = example.box.x + example.box.width / 2.0;
  const double centre_y = example.box.y + example.box.height / 2.0;
  Image sample(window);
  for (int y = 0; y < window.height; ++y) {
    const double v = (y + 0.5 - window.height / 2.0 + shift_y) * step_y;
    for (int x = 0; x < window.width; ++x) {
      const double u = (x + 0.5 - window.width / 2.0 + shift_x) * step_x;
      sample.row(y)[x] = RoundToGrey(Bilinear(example.picture, centre_x + cosine * u - sine * v,
                                              centre_y + sine * u + cosine * v));
    }
  }
  return sample;
}

// Variant v of an example has the slot v * examples + its place, if the stock is that large.
class Stock {
 public:
  explicit Stock(const Plan& plan)
      : plan_(plan),
        settings_(plan.settings),
        places_(Random({settings_.seed, kExampleOrderStream}).Permutation(plan.examples)),
        windows_(*settings_.window, plan.positive_stock),
        filled_(plan.positive_stock) {
    if (settings_.augmentation == Augmentation::kNone) std::iota(places_.begin(), places_.end(), 0);
  }

  // Fills every slot with the scenery that its picture will be painted on.
  absl::Status PaintScenery(Backgrounds& backgrounds) {
    const size_t photos = std::min(kSceneryPhotos, backgrounds.size());
    std::vector<absl::Status> results(photos);
    ParallelFor(photos, [&](size_t index) {
      const auto photo = backgrounds.Get(index);
      results[index] = photo.status();
      if (!photo.ok() || (*photo)->size().empty()) return;
      for (size_t slot = index; slot < filled_.size(); slot += photos) {
        const uint64_t seed = Random({settings_.seed, kSceneryStream, slot}).Next();
        windows_.Set(slot, RandomPatch(**photo, windows_.window(), seed));
      }
    });
    for (const absl::Status& result : results) CASCADE_RETURN_IF_ERROR(result);
    return absl::OkStatus();
  }

  bool Wants(size_t first, size_t count) const {
    return *std::min_element(&places_[first], &places_[first] + count) < filled_.size();
  }

  // Fills the slots of example number `index`. Thread-safe.
  void Add(size_t index, const Example& example) {
    if (!Wants(index, 1)) return;
    const Size window = windows_.window();
    std::optional<Distorter> distorter;
    if (settings_.augmentation == Augmentation::kDistort) {
      const Box whole = {0, 0, example.picture.width, example.picture.height};
      distorter.emplace(example.picture.Crop(Intersection(example.box, whole)),
                        settings_.distortion);
    }
    const size_t sides = *settings_.mirror ? 2 : 1;
    for (size_t slot = places_[index]; slot < filled_.size(); slot += plan_.examples) {
      const size_t variant = slot / plan_.examples;
      Random random({settings_.seed, kVariantStream, slot});
      Image sample = distorter ? Image::CopyOf(windows_[slot])
                               : Cut(example, window, variant < sides ? nullptr : &random);
      if (distorter) distorter->Paint(sample, {0, 0, window.width, window.height}, random.Next());
      for (int y = 0; variant % sides == 1 && y < window.height; ++y) {
        std::reverse(sample.row(y), sample.row(y) + window.width);
      }
      windows_.Set(slot, sample);
      filled_[slot] = 1;
    }
  }

  WindowSet Finish() && {
    windows_.Keep({filled_.begin(), filled_.end()});
    return std::move(windows_);
  }

 private:
  const Plan& plan_;
  const TrainOptions& settings_;
  std::vector<size_t> places_;
  WindowSet windows_;
  std::vector<uint8_t> filled_;
};

struct Outcome {
  absl::Status reading;
  absl::Status decoding;
  size_t odd_boxes = 0;
};

// Adds the examples of one file, which are numbered from `first`.
absl::Status AddExamples(const Item& item, const std::string& bytes, size_t first,
                         const TrainOptions& settings, Stock& stock, size_t& odd_boxes) {
  const auto whole = [](ImageView crop) { return Example{crop, {0, 0, crop.width, crop.height}}; };
  if (item.kind == ItemKind::kVec) {
    CASCADE_ASSIGN_OR_RETURN(const std::vector<Image> crops, ReadVec(bytes, *settings.window));
    ParallelFor(crops.size(), [&](size_t i) { stock.Add(first + i, whole(crops[i])); });
    return absl::OkStatus();
  }
  CASCADE_ASSIGN_OR_RETURN(const Image picture, DecodeImage(bytes));
  if (item.kind == ItemKind::kCrop) {
    stock.Add(first, whole(picture));
    return absl::OkStatus();
  }
  for (const Object& object : item.objects) {
    if (!IsExample(object, settings.label)) continue;
    if (const auto example = FrameObject(picture, object.box, *settings.window)) {
      stock.Add(first, *example);
    } else {
      ++odd_boxes;
    }
    ++first;
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<WindowSet> MakePositives(const Dataset& dataset, const ItemReader& read,
                                        const Plan& plan, Backgrounds& backgrounds,
                                        std::vector<std::string>& warnings, const StopCheck& stop,
                                        const std::function<void(size_t)>& on_progress) {
  Stock stock(plan);
  if (plan.settings.augmentation == Augmentation::kDistort) {
    CASCADE_RETURN_IF_ERROR(stock.PaintScenery(backgrounds));
  }
  const std::vector<ExampleSource>& sources = plan.sources;
  std::vector<size_t> firsts = {0};
  for (const ExampleSource& source : sources) firsts.push_back(firsts.back() + source.count);

  std::vector<Outcome> outcomes(sources.size());
  const auto load = [&](size_t i) -> absl::Status {
    if (ShouldStop(stop)) return absl::CancelledError("loading was stopped");
    if (!stock.Wants(firsts[i], sources[i].count)) return absl::OkStatus();
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(sources[i].item));
    outcomes[i].decoding = AddExamples(dataset.items[sources[i].item], bytes, firsts[i],
                                       plan.settings, stock, outcomes[i].odd_boxes);
    return absl::OkStatus();
  };
  size_t odd_boxes = 0;
  std::string first_odd;
  for (size_t done = 0; done < sources.size();) {
    const size_t batch = std::min(kSourcesPerBatch, sources.size() - done);
    ParallelFor(batch, [&](size_t i) { outcomes[done + i].reading = load(done + i); });
    for (const size_t end = done + batch; done < end; ++done) {
      const Outcome& outcome = outcomes[done];
      const std::string& name = dataset.items[sources[done].item].name;
      CASCADE_RETURN_IF_ERROR(outcome.reading);
      if (!outcome.decoding.ok()) WarnUnreadable(warnings, name, outcome.decoding);
      if (odd_boxes == 0) first_odd = name;
      odd_boxes += outcome.odd_boxes;
    }
    if (on_progress) on_progress(done);
  }
  if (odd_boxes > 0) {
    const Size window = *plan.settings.window;
    Warn(warnings,
         absl::StrFormat("%d of the boxes, the first in %s, were left out: they are less than half "
                         "the size of the %dx%d window, far from its shape, or outside the photo.",
                         odd_boxes, first_odd, window.width, window.height));
  }
  return std::move(stock).Finish();
}

}  // namespace cascade
