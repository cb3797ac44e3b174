#include "cascade/eval/evaluate.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/try_each.h"
#include "cascade/dataset/text.h"
#include "cascade/image/decode.h"

namespace cascade {
namespace {

constexpr size_t kMaxWarnings = 20;

// Whether the scan had a window within a third of the box's size.
bool WasScanned(const Box& box, const Model& model, std::span<const Level> levels) {
  const double scale = std::sqrt(1.0 * box.area() / model.object().area());
  return std::ranges::any_of(levels, [&](const Level& level) {
    return std::max(scale / level.scale, level.scale / scale) <= 4.0 / 3;
  });
}

// The sums over the photos seen so far, in whichever order they end.
class Tally {
 public:
  explicit Tally(size_t max_mistakes) : max_mistakes_(max_mistakes) {}

  void Add(size_t item, std::span<const Object> objects, std::span<const Detection> detections,
           std::span<const Match> matches, const Model& model, std::span<const Level> levels) {
    std::vector<std::optional<float>> found_at(objects.size());
    for (size_t i = 0; i < detections.size(); ++i) {
      if (matches[i].kind == Match::kIgnored) continue;
      const bool correct = matches[i].kind == Match::kCorrect;
      judged_.push_back({detections[i].score, correct});
      if (correct) {
        found_at[matches[i].object] = detections[i].score;
      } else {
        false_alarms_.push_back({item, detections[i].box, detections[i].score});
      }
    }
    for (size_t i = 0; i < objects.size(); ++i) {
      if (objects[i].ignored) continue;
      ++objects_;
      if (!found_at[i] && !WasScanned(objects[i].box, model, levels)) ++not_scanned_;
      misses_.push_back({item, objects[i].box, found_at[i]});
    }
    ++images_;
    KeepFirst(false_alarms_, [](const Mistake& m) { return std::tuple(-*m.score, m.item, m.box); });
    KeepFirst(misses_,
              [](const Mistake& m) { return std::tuple(m.score, -m.box.area(), m.item, m.box); });
  }

  void LeaveOut(size_t item, std::string warning) { left_out_[item] = std::move(warning); }

  absl::StatusOr<Evaluation> Finish(std::optional<float> model_threshold) && {
    if (objects_ == 0) {
      return absl::InvalidArgumentError(
          absl::StrCat("no photo with an object can be decoded. ", left_out_.begin()->second));
    }
    Evaluation result{.misses = std::move(misses_), .false_alarms = std::move(false_alarms_)};
    if (model_threshold) {
      result.at_model_threshold = PointAt(*model_threshold, judged_, objects_, images_);
    }
    result.figures = ComputeFigures(std::move(judged_), objects_, images_);
    if (const auto& best = result.figures.best_f1) {
      std::erase_if(result.misses, [&](const Mistake& m) { return m.score >= best->threshold; });
    }
    for (auto& [item, warning] : left_out_) {
      if (result.warnings.size() == kMaxWarnings) {
        result.warnings.push_back(absl::StrCat("In all, ", left_out_.size(), " were left out."));
        break;
      }
      result.warnings.push_back(std::move(warning));
    }
    if (not_scanned_ > 0) {
      result.warnings.push_back(absl::StrCat(not_scanned_, " of the ", objects_,
                                             " objects were missed at a size that was not scanned; "
                                             "another minimum or maximum size may find them."));
    }
    return result;
  }

 private:
  void KeepFirst(std::vector<Mistake>& mistakes, auto key) const {
    const size_t kept = std::min(mistakes.size(), max_mistakes_);
    std::ranges::partial_sort(mistakes, mistakes.begin() + kept, {}, key);
    mistakes.resize(kept);
  }

  size_t max_mistakes_;
  int64_t images_ = 0;
  int64_t objects_ = 0;
  int64_t not_scanned_ = 0;
  std::vector<JudgedScore> judged_;
  std::vector<Mistake> misses_;
  std::vector<Mistake> false_alarms_;
  std::map<size_t, std::string> left_out_;
};

}  // namespace

absl::Status CheckEvaluation(const Dataset& dataset, const MatchOptions& match) {
  if (!(match.min_iou > 0 && match.min_iou <= 1)) {
    return absl::InvalidArgumentError("the least IoU must be above 0 and at most 1");
  }
  bool has_object = false;
  for (const Item& item : dataset.items) {
    if (item.kind != ItemKind::kPhoto) {
      return absl::InvalidArgumentError(absl::StrCat(
          Printable(item.name), " is a cut-out example; evaluation needs whole photos with boxes"));
    }
    has_object |= !std::ranges::all_of(item.objects, &Object::ignored);
  }
  return has_object ? absl::OkStatus()
                    : absl::InvalidArgumentError(
                          "the photos have no labelled object, so there is nothing to find");
}

absl::StatusOr<Evaluation> Evaluate(const Scanner& scanner, const Dataset& dataset,
                                    const ItemReader& read, const EvalOptions& options) {
  CASCADE_RETURN_IF_ERROR(CheckEvaluation(dataset, options.match));
  DetectOptions detect = options.detect;
  detect.min_score = std::numeric_limits<float>::lowest();
  const size_t total = dataset.items.size();

  std::mutex mutex;  // Guards the two below.
  Tally tally(options.max_mistakes);
  size_t done = 0;

  const auto judge = [&](size_t index) -> absl::Status {
    if (ShouldStop(detect.stop)) return absl::CancelledError("the evaluation was stopped");
    const Item& item = dataset.items[index];
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(index));
    const auto image = DecodeImage(bytes, scanner.pixel_format());
    if (!image.ok()) {
      const std::lock_guard lock(mutex);
      tally.LeaveOut(index, absl::StrCat(Printable(item.name),
                                         " is left out: ", image.status().message(), "."));
      return absl::OkStatus();
    }
    const auto found = Detect(scanner, *image, detect);
    if (!found.ok()) {
      return {found.status().code(),
              absl::StrCat(Printable(item.name), ": ", found.status().message())};
    }
    const std::vector<Match> matches = MatchDetections(*found, item.objects, options.match);
    CASCADE_ASSIGN_OR_RETURN(const auto levels,
                             PlanPyramid(image->size(), scanner.model(), detect.pyramid));
    const std::lock_guard lock(mutex);
    tally.Add(index, item.objects, *found, matches, scanner.model(), levels);
    return absl::OkStatus();
  };

  CASCADE_RETURN_IF_ERROR(TryEach(total, [&](size_t index) -> absl::Status {
    CASCADE_RETURN_IF_ERROR(judge(index));
    const std::lock_guard lock(mutex);
    if (options.on_progress) options.on_progress(++done, total);
    return absl::OkStatus();
  }));
  return std::move(tally).Finish(scanner.model().spec().min_score);
}

}  // namespace cascade
