#include "cascade/train/train.h"

#include <atomic>
#include <cmath>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/vec.h"
#include "cascade/detect/detect.h"
#include "cascade/detect/instruction_sets.h"
#include "cascade/model/xml.h"
#include "cascade/train/verdict.h"
#include "cascade/train/window_set.h"
#include "tests/core/train/toy_data.h"
#include "tests/support/opencv_oracle.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::IsInvalid;
using test::Must;
using testing::Contains;
using testing::HasSubstr;
constexpr Size kWindow = {12, 12};

WindowSet Rings(size_t count, double strength) {
  WindowSet rings(kWindow);
  for (size_t i = 0; i < count; ++i) rings.Append(test::RingCrop(kWindow, i, strength));
  return rings;
}

test::ToyData VecData(size_t count = 300, double strength = 0.1, int backgrounds = 12) {
  test::ToyData data;
  data.AddFile(ItemKind::kVec, WriteVec(Rings(count, strength).Views()));
  data.AddBackgrounds(backgrounds, {120, 90});
  return data;
}

TrainOptions Small(FeatureFamily features = FeatureFamily::kLbp) {
  return {.features = features, .window = kWindow, .positives = 250, .negatives = 400, .stages = 4};
}

TrainResult TrainOn(const test::ToyData& data, const TrainOptions& options,
                    const TrainHooks& hooks = {}, std::string_view checkpoint = {}) {
  return Must(Train(data.dataset, data.reader(), options, hooks, checkpoint));
}

TEST(Train, RefillsPositivesFromTheStartAndShrinksTheNegativeQuota) {
  TrainOptions options = Small(FeatureFamily::kHaar);
  options.min_hit_rate = 0.9;
  options.max_false_alarm_rate = 0.7;
  options.stages = 12;
  const TrainResult result = TrainOn(VecData(300, 0.04), options);
  ASSERT_GE(result.report.stages.size(), 5U);

  const WindowSet rings = Rings(300, 0.04);
  for (size_t index = 0; index < 5; ++index) {
    ModelSpec before = result.model->spec();
    before.stages.resize(index);
    int kept = 0;
    int consumed = 0;
    for (const bool passes : Scanner(Must(Model::Create(before))).Accepts(rings.Views())) {
      if (kept == 250) break;
      kept += passes;
      ++consumed;
    }
    const StageReport& stage = result.report.stages[index];
    EXPECT_EQ(stage.positives_kept, kept);
    EXPECT_EQ(stage.positives_consumed, consumed);
    EXPECT_EQ(stage.negatives, std::lround(400.0 * kept / 250));
    EXPECT_GE(stage.rounds.back().hit_rate, 0.9);
    EXPECT_LE(stage.rounds.back().false_alarm_rate, 0.7);
  }
  EXPECT_EQ(result.report.stages[1].positives_kept, 250);
  EXPECT_GT(result.report.stages[1].positives_consumed, 250);
  EXPECT_LT(result.report.stages[4].negatives, 400);
  EXPECT_THAT(result.report.warnings, Contains(HasSubstr("fewer negatives in proportion")));
}

TEST(Train, UsesThePositivesThatThereAre) {
  TrainOptions options = Small();
  options.positives = 2000;
  options.stages = 1;
  const TrainReport report = TrainOn(VecData(), options).report;
  EXPECT_EQ(report.stages[0].positives_kept, 300);
  EXPECT_EQ(report.stages[0].negatives, 400);
  EXPECT_EQ(report.stop_reason, StopReason::kStagesDone);
  EXPECT_THAT(report.warnings, Contains(HasSubstr("the data has 300")));
}

TEST(Train, GivesTheSameBytesOnAnyThreadsInstructionSetAndBudget) {
  const test::ToyData data = VecData();
  for (const FeatureFamily features : {FeatureFamily::kLbp, FeatureFamily::kHaar}) {
    TrainOptions options = Small(features);
    options.stages = 3;
    const std::string expected = WriteModelXml(*TrainOn(data, options).model);
    options.memory_mib = 1;
    int threads = 0;
    const std::vector<std::string> sets = InstructionSets();
    // The best comes last, and stays in use.
    for (auto set = sets.rbegin(); set != sets.rend(); ++set) {
      Must(UseInstructionSet(*set));
      ThreadPool(++threads).Run(
          [&] { EXPECT_TRUE(WriteModelXml(*TrainOn(data, options).model) == expected) << *set; });
    }
    options.seed = 2;
    EXPECT_FALSE(WriteModelXml(*TrainOn(data, options).model) == expected);
  }
}

TEST(Train, ResumesFromEachCheckpointToTheSameBytes) {
  const test::ToyData data = VecData(300, 0.1, 2);
  TrainOptions options = Small();
  options.stages = 30;
  std::vector<std::string> checkpoints;
  const TrainResult whole =
      TrainOn(data, options, {.on_report = [&](const TrainReport&, std::string_view checkpoint) {
                if (!checkpoint.empty()) checkpoints.emplace_back(checkpoint);
                return absl::OkStatus();
              }});
  ASSERT_EQ(checkpoints.size(), whole.report.stages.size());
  ASSERT_GE(checkpoints.size(), 3U);
  for (const std::string& checkpoint : checkpoints) {
    const TrainResult resumed = TrainOn(data, options, {}, checkpoint);
    EXPECT_TRUE(WriteModelXml(*resumed.model) == WriteModelXml(*whole.model));
    EXPECT_EQ(resumed.report.warnings, whole.report.warnings);
    EXPECT_EQ(resumed.report.stop_message, whole.report.stop_message);
  }
  EXPECT_EQ(Must(ModelOfCheckpoint(checkpoints[1])).spec().stages.size(), 2U);

  const auto refused = [](const char* text) {
    return test::Fails(absl::StatusCode::kFailedPrecondition, text);
  };
  options.seed = 2;
  EXPECT_THAT(Train(data.dataset, data.reader(), options, {}, checkpoints[0]),
              refused("other options"));
  checkpoints[0][100] ^= 1;
  EXPECT_THAT(ModelOfCheckpoint(checkpoints[0]), refused("damaged"));
}

TEST(Train, LeavesTheFinishedStagesWhenStopped) {
  for (const size_t stages : {0, 2}) {
    std::atomic<bool> stop = false;
    const TrainResult result = TrainOn(VecData(), Small(),
                                       {.stop = [&] { return stop.load(); },
                                        .on_report =
                                            [&](const TrainReport& report, std::string_view) {
                                              stop = report.stages.size() == stages;
                                              return absl::OkStatus();
                                            }});
    EXPECT_EQ(result.report.stop_reason, StopReason::kStopped);
    EXPECT_EQ(result.model ? result.model->spec().stages.size() : 0, stages);
  }
}

TEST(Train, SaysWhyItEnded) {
  TrainOptions options = Small();
  options.stages = 40;
  const TrainResult dry = TrainOn(VecData(300, 0.1, 1), options);
  EXPECT_EQ(dry.report.stop_reason, StopReason::kBackgroundsExhausted);
  EXPECT_TRUE(dry.model);

  options.acceptance_ratio_break = 0.05;
  const TrainReport broken = TrainOn(VecData(), options).report;
  EXPECT_EQ(broken.stop_reason, StopReason::kAcceptanceRatioBreak);
  EXPECT_GT(broken.stages.back().acceptance_ratio, 0.05);

  const TrainReport easy = TrainOn(VecData(300, 0.9), Small()).report;
  EXPECT_EQ(easy.stop_reason, StopReason::kFalseAlarmReached);
  EXPECT_THAT(easy.warnings, Contains(HasSubstr("too easy")));
}

TEST(LookAhead, ForecastsDoublingRefillsUntilTheBackgroundsRunOut) {
  const TrainReport report = {
      .settings = {.stages = 5},
      .stages = {{.acceptance_ratio = 1},
                 {.negatives = 1000, .windows_scanned = 1000, .acceptance_ratio = 0.5}}};
  EXPECT_EQ(LookAhead(report, 1e9).stages_left, 3);
  EXPECT_DOUBLE_EQ(LookAhead(report, 1e9).growth, (2 + 4 + 8) / 3.0);
  EXPECT_DOUBLE_EQ(LookAhead(report, 3000).growth, (2 + 3 + 0) / 3.0);
}

TEST(Train, ExportsModelsThatGiveTheSameBoxesInOpenCv) {
  const test::ToyData data = VecData();
  Image scene = test::Clutter({160, 120}, 77);
  test::DrawRing(scene, {70, 40, 30, 30}, 0.5);
  for (int variant = 0; variant < 8; ++variant) {
    TrainOptions options = Small(variant < 4 ? FeatureFamily::kLbp : FeatureFamily::kHaar);
    options.loss = static_cast<Loss>(variant % 4);
    options.haar_mode = static_cast<HaarMode>(variant % 3);
    options.max_depth = 1 + variant % 3;
    options.stages = 2;
    const Model model = *TrainOn(data, options).model;
    cv::CascadeClassifier classifier = test::OpenCvClassifier(WriteModelXml(model));
    const std::vector<Box> expected = test::OpenCvBoxes(classifier, scene, {.min_neighbors = 0});
    EXPECT_FALSE(expected.empty());
    EXPECT_TRUE(test::SortedBoxes(Must(Detect(Scanner(model), scene, {.min_neighbors = 0}))) ==
                expected)
        << "variant " << variant;
  }
}

// Whether the best detection in a new scene is its ring.
bool FindsRing(const Model& model, double strength) {
  Image scene = test::Clutter({160, 120}, 77);
  const Box ring = {70, 40, 40, 40};
  test::DrawRing(scene, ring, strength);
  const std::vector<Detection> found = Must(Detect(Scanner(model), scene, {.min_neighbors = 1}));
  return !found.empty() &&
         Intersection(found[0].box, ring).area() > 0.6 * std::max(found[0].box.area(), ring.area());
}

TEST(Train, LearnsFromPhotosWithBoxesAndDerivesItsSettings) {
  test::ToyData data;
  for (int i = 0; i < 12; ++i) {
    Image photo = test::Clutter({140, 100}, i);
    const Box ring = {5 * i, 3 * i, 24 + i, 24 + i};
    test::DrawRing(photo, ring, 0.5);
    data.Add(ItemKind::kPhoto, photo, {{ring, "ring"}});
  }
  data.dataset.items[3].objects.push_back({{100, 80, 39, 3}, "ring"});
  data.AddFile(ItemKind::kPhoto, "not a picture");
  const TrainResult result =
      TrainOn(data, {.features = FeatureFamily::kLbp, .positives = 400, .negatives = 600});
  EXPECT_EQ(result.report.settings.window, (Size{20, 20}));
  EXPECT_EQ(result.report.settings.augmentation, Augmentation::kJitter);
  EXPECT_EQ(result.model->spec().label, "ring");
  EXPECT_THAT(result.report.warnings, Contains(HasSubstr("39x3 at 100,80 in file3")));
  EXPECT_THAT(result.report.warnings, Contains(HasSubstr("file12 was left out")));
  EXPECT_TRUE(FindsRing(*result.model, 0.5));
}

TEST(Train, KeepsTheRealModelsStagesBeforeItMeasuresATrial) {
  const test::ToyData data = test::RingPhotos(20, 1, 24, 34);
  const TrainOptions options{
      .features = FeatureFamily::kLbp, .positives = 200, .negatives = 300, .stages = 4};
  std::string checkpoint;
  std::string before_the_trial;
  const TrainResult whole = TrainOn(data, options,
                                    {.on_progress =
                                         [&](const TrainProgress& now) {
                                           if (now.phase == TrainPhase::kEvaluating)
                                             before_the_trial = checkpoint;
                                         },
                                     .on_report =
                                         [&](const TrainReport&, std::string_view bytes) {
                                           checkpoint = bytes;
                                           return absl::OkStatus();
                                         }});
  ASSERT_TRUE(whole.model->spec().min_score);
  EXPECT_TRUE(Must(ModelOfCheckpoint(before_the_trial)).spec().stages ==
              whole.model->spec().stages);
  EXPECT_TRUE(TrainOn(data, options, {}, before_the_trial).model->spec() == whole.model->spec());
}

TEST(Train, LearnsFromOnePicture) {
  test::ToyData data;
  data.Add(ItemKind::kCrop, test::RingCrop({100, 100}, 1, 1));
  data.AddBackgrounds(10, {140, 100});
  const TrainResult result =
      TrainOn(data, {.features = FeatureFamily::kLbp, .positives = 500, .negatives = 600});
  EXPECT_EQ(result.report.settings.augmentation, Augmentation::kDistort);
  EXPECT_TRUE(FindsRing(*result.model, 0.8));
}

TEST(Train, RefusesBadOptionsAndDataByName) {
  const test::ToyData data = VecData();
  const auto train = [](const test::ToyData& on, const TrainOptions& options) {
    return Train(on.dataset, on.reader(), options).status();
  };
  EXPECT_THAT(train(data, {.features = FeatureFamily::kHog}), IsInvalid("use LBP or Haar"));
  EXPECT_THAT(train(data, {.min_hit_rate = NAN}), IsInvalid("hit rate is nan"));
  EXPECT_THAT(train(data, {.negatives = 0}), IsInvalid("negatives is 0"));
  EXPECT_THAT(train(data, {.features = FeatureFamily::kLbp, .window = Size{24, 24}}),
              IsInvalid("have 144 pixels"));
  EXPECT_THAT(train(data, {.features = FeatureFamily::kLbp, .negatives = 100'000, .memory_mib = 5}),
              IsInvalid("budget is 5 MiB"));
  EXPECT_THAT(train(VecData(300, 0.1, 0), {}), IsInvalid("no backgrounds"));

  test::ToyData tiny = VecData(300, 0.1, 0);
  tiny.AddBackgrounds(3, {8, 8});
  EXPECT_THAT(train(tiny, Small()), IsInvalid("no usable window of 12x12"));
  test::ToyData labelled;
  labelled.Add(ItemKind::kPhoto, test::Clutter({50, 50}, 1), {{{0, 0, 20, 20}, "cat"}});
  EXPECT_THAT(train(labelled, {.label = "dog"}), IsInvalid("the data has \"cat\""));
}

TEST(Train, PassesOnTheErrorOfTheReader) {
  const test::ToyData data = VecData();
  const ItemReader failing = [&](size_t index) -> absl::StatusOr<std::string> {
    if (index == 5) return absl::DataLossError("chunk is gone");
    return data.files[index];
  };
  EXPECT_THAT(Train(data.dataset, failing, Small()),
              test::Fails(absl::StatusCode::kDataLoss, "chunk is gone"));
}

}  // namespace
}  // namespace cascade
