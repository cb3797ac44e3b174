#include <gmock/gmock.h>

#include "cascade/base/thread_pool.h"
#include "cascade/eval/evaluate.h"
#include "cascade/image/mat.h"
#include "cascade/model/xml.h"
#include "cascade/train/soft/wear.h"
#include "cascade/train/train.h"
#include "tests/core/train/toy_data.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::IsInvalid;
using test::Must;
using test::RingPhotos;
using testing::Contains;
using testing::HasSubstr;

TrainOptions Small(FeatureFamily features) {
  TrainOptions options{
      .features = features, .positives = 300, .negatives = 600, .soft = {.trees = 64}};
  if (features == FeatureFamily::kPatches) {
    options.window = {20, 20};
    options.soft.patches = {.dictionary_images = 4, .points = 6};
  }
  return options;
}

Evaluation Measure(const Model& model, const test::ToyData& data) {
  return Must(Evaluate(Scanner(model), data.dataset, data.reader()));
}

class SoftTraining : public testing::TestWithParam<FeatureFamily> {};
INSTANTIATE_TEST_SUITE_P(Train, SoftTraining,
                         testing::Values(FeatureFamily::kChannels, FeatureFamily::kPatches));

TEST_P(SoftTraining, LearnsFromTwentyBoxesAndSetsAThreshold) {
  const test::ToyData data = RingPhotos(20, 1);
  const auto [model, report] = Must(Train(data.dataset, data.reader(), Small(GetParam())));
  EXPECT_EQ(model->spec().label, "ring");
  ASSERT_TRUE(report.held_back);
  EXPECT_EQ(report.held_back->objects, 4);
  EXPECT_LT(report.stages[0].positives_kept, report.stages.back().positives_kept);

  const Evaluation unseen = Measure(*model, RingPhotos(20, 2));
  EXPECT_GE(unseen.figures.average_precision, 0.95);
  EXPECT_GE(unseen.at_model_threshold->f1, 0.9);
}

TEST_P(SoftTraining, GivesTheSameBytesAtAnyThreadCountAndMemory) {
  const test::ToyData data = RingPhotos(8, 3);
  std::vector<std::string> files;
  for (const auto& [threads, memory] : {std::pair(1, 500), std::pair(3, 6)}) {
    TrainOptions options = Small(GetParam());
    options.memory_mib = memory;
    options.stages = 2;
    ThreadPool(threads).Run([&] {
      files.push_back(WriteModelXml(*Must(Train(data.dataset, data.reader(), options)).model));
    });
  }
  EXPECT_TRUE(files[0] == files[1]);
}

TEST_P(SoftTraining, ResumesFromEachRoundToTheSameBytes) {
  const test::ToyData data = RingPhotos(20, 8);
  TrainOptions options = Small(GetParam());
  options.stages = 3;
  std::vector<std::string> checkpoints;
  const TrainHooks hooks{.on_report = [&](const TrainReport&, std::string_view bytes) {
    checkpoints.emplace_back(bytes);
    return absl::OkStatus();
  }};
  const TrainResult whole = Must(Train(data.dataset, data.reader(), options, hooks));
  ASSERT_EQ(checkpoints.size(), 4);
  const std::vector<std::string> saved = checkpoints;
  for (const size_t rounds : {1, 2}) {
    checkpoints.clear();
    const TrainResult resumed =
        Must(Train(data.dataset, data.reader(), options, hooks, saved[rounds]));
    EXPECT_EQ(checkpoints.size(), 4 - rounds);
    EXPECT_TRUE(WriteModelXml(*resumed.model) == WriteModelXml(*whole.model));
    EXPECT_EQ(resumed.report.held_back, whole.report.held_back);
  }

  checkpoints.clear();
  options.soft.trees = 8;
  Must(Train(data.dataset, data.reader(), options, hooks, saved[2]));
  EXPECT_EQ(checkpoints.size(), 4) << "another job's checkpoint was taken up";
}

TEST(ChannelTraining, LearnsFromCropsAndFindsSmallAndOverhangingObjects) {
  test::ToyData data;
  for (int i = 0; i < 60; ++i) data.Add(ItemKind::kCrop, test::RingCrop({28, 28}, i, 0.7));
  data.AddBackgrounds(10, {120, 90});
  const auto [model, report] =
      Must(Train(data.dataset, data.reader(), Small(FeatureFamily::kChannels)));
  EXPECT_EQ(report.held_back->objects, 12);

  Image scene = test::Clutter({140, 90}, 99);
  const Box small{80, 20, 18, 18};
  const Box cut_off{6, 30, 40, 40};
  for (const Box& box : {small, cut_off}) test::DrawRing(scene, box, 0.7);
  const auto found = Must(Detect(Scanner(*model), scene.view().Crop({10, 0, 130, 90})));
  for (const Box& box : {Box{70, 20, 18, 18}, Box{0, 30, 36, 40}}) {
    EXPECT_TRUE(std::ranges::any_of(found, [&](const Detection& it) {
      return Iou(it.box, box) > 0.6;
    })) << box.width;
  }
}

TEST(ChannelTraining, TheFinishedModelGivesDoubtfulWindowsALowScore) {
  const test::ToyData data = RingPhotos(20, 9);
  std::vector<float> last_thresholds;
  const TrainHooks hooks{.on_report = [&](const TrainReport&, std::string_view bytes) {
    if (!bytes.empty()) {
      last_thresholds.push_back(Must(ModelOfCheckpoint(bytes)).spec().stages.back().threshold);
    }
    return absl::OkStatus();
  }};
  Must(Train(data.dataset, data.reader(), Small(FeatureFamily::kChannels), hooks));
  ASSERT_EQ(last_thresholds.size(), 4);
  EXPECT_LT(last_thresholds[3], last_thresholds[2] - 0.2);
}

TEST(Wear, VariesMostWindowsAndStaysWithinTheirPixels) {
  const Size window{20, 12};
  const Image clutter = test::Clutter({window.width + 4, window.height + 4}, 1);
  int changed = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    WindowPixels pixels(window, 2);
    const cv::Mat luma = AsMat(pixels.luma());
    AsMat(clutter).copyTo(luma);
    Random random({seed});
    // As with crops, the object is larger than the window and even than its apron.
    Wear({-4, -4, 28, 20}, random, pixels);
    changed += cv::norm(luma, AsMat(clutter)) > 0;
  }
  EXPECT_THAT(changed, testing::AllOf(testing::Gt(250), testing::Lt(340)));
}

TEST(ChannelTraining, LearnsFromOnePicture) {
  test::ToyData data;
  data.Add(ItemKind::kCrop, test::RingCrop({60, 60}, 1, 1));
  data.AddBackgrounds(10, {120, 90});
  const auto [model, report] =
      Must(Train(data.dataset, data.reader(), Small(FeatureFamily::kChannels)));
  EXPECT_EQ(report.settings.augmentation, Augmentation::kDistort);
  EXPECT_GE(Measure(*model, RingPhotos(10, 4, 28)).figures.average_precision, 0.9);
}

TEST(ChannelTraining, ListsOddBoxesAndBrokenFilesAndGoesOn) {
  test::ToyData data = RingPhotos(10, 5);
  data.dataset.items[2].objects.push_back({{3, 4, 90, 5}, "ring"});
  data.AddFile(ItemKind::kPhoto, "not a picture");
  const TrainResult result =
      Must(Train(data.dataset, data.reader(), Small(FeatureFamily::kChannels)));
  EXPECT_THAT(result.report.warnings, Contains(HasSubstr("90x5 at 3,4 in file2")));
  EXPECT_THAT(result.report.warnings, Contains(HasSubstr("file10 was left out")));
}

TEST(ChannelTraining, StoppingKeepsTheLastRoundsModel) {
  const test::ToyData data = RingPhotos(10, 6);
  std::string checkpoint;
  const TrainHooks hooks{.stop = [&] { return !checkpoint.empty(); },
                         .on_report =
                             [&](const TrainReport&, std::string_view bytes) {
                               checkpoint = bytes;
                               return absl::OkStatus();
                             }};
  const auto [model, report] =
      Must(Train(data.dataset, data.reader(), Small(FeatureFamily::kChannels), hooks));
  EXPECT_EQ(report.stop_reason, StopReason::kStopped);
  EXPECT_EQ(report.stages.size(), 1);
  EXPECT_TRUE(Must(ModelOfCheckpoint(checkpoint)).spec() == model->spec());
}

TEST(PaperRecipe, TrainsOneStageOnTheExamplesThatGaveNoPatches) {
  const test::ToyData data = RingPhotos(43, 7, 24, 24);
  const auto [model, report] = Must(Train(data.dataset, data.reader(),
                                          {.features = FeatureFamily::kPatches,
                                           .window = Size{24, 24},
                                           .soft = {.recipe = SoftRecipe::kPaper,
                                                    .trees = 30,
                                                    .patches = {.dictionary_images = 3,
                                                                .points = 10,
                                                                .max_side = 13,
                                                                .blur = 2,
                                                                .hamming_taps = 9}}}));
  ASSERT_EQ(model->spec().stages.size(), 1);
  EXPECT_EQ(report.stages[0].positives_kept, 40);
  EXPECT_EQ(report.stages[0].negatives, 40 * 30);
  EXPECT_EQ(model->spec().min_score, std::nullopt);
  EXPECT_EQ(Must(PlanPyramid({256, 256}, *model, {})).size(), 1);
  EXPECT_GE(Measure(*model, RingPhotos(20, 8, 24, 24)).figures.average_precision, 0.9);
}

// With little memory the crops' maps are made twice rather than kept.
TEST(PaperRecipe, GivesTheSameBytesAtAnyThreadCountAndMemory) {
  const test::ToyData data = RingPhotos(12, 7, 24, 24);
  const auto train = [&](int threads, int memory_mib) {
    TrainOptions options{.features = FeatureFamily::kPatches,
                         .window = Size{24, 24},
                         .soft = {.recipe = SoftRecipe::kPaper,
                                  .trees = 20,
                                  .patches = {.dictionary_images = 2, .points = 10}}};
    options.memory_mib = memory_mib;
    std::string xml;
    ThreadPool(threads).Run(
        [&] { xml = WriteModelXml(*Must(Train(data.dataset, data.reader(), options)).model); });
    return xml;
  };
  const std::string kept = train(1, 100);
  EXPECT_EQ(train(3, 100), kept);
  EXPECT_EQ(train(1, 1), kept);
}

TEST(HoldingBack, SetsACascadesThresholdUnlessTurnedOff) {
  const test::ToyData data = RingPhotos(30, 9);
  TrainOptions options{
      .features = FeatureFamily::kLbp, .positives = 300, .negatives = 500, .stages = 5};
  const TrainResult measured = Must(Train(data.dataset, data.reader(), options));
  EXPECT_EQ(measured.report.held_back.value().objects, 6);
  EXPECT_EQ(measured.model->spec().min_score,
            measured.report.held_back.value().best_f1.value().threshold);
  options.hold_back = 0;
  const TrainResult plain = Must(Train(data.dataset, data.reader(), options));
  EXPECT_TRUE(plain.model->spec().stages == measured.model->spec().stages);
  EXPECT_EQ(plain.model->spec().min_score, std::nullopt);
}

TEST(TrainOptions, ThoseOfAnotherFamilyAreRefused) {
  EXPECT_THAT(ValidateTrainOptions({.soft = {.recipe = SoftRecipe::kPaper}}),
              IsInvalid("need patch"));
  EXPECT_THAT(ValidateTrainOptions({.min_hit_rate = 0.9}), IsInvalid("for Haar and LBP"));
  EXPECT_THAT(ValidateTrainOptions({.features = FeatureFamily::kLbp, .soft = {.trees = 9}}),
              IsInvalid("for channel and patch"));
  EXPECT_THAT(ValidateTrainOptions({.max_depth = 5}), IsInvalid("from 1 to 4"));
}

}  // namespace
}  // namespace cascade
