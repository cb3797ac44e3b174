#include "cascade/eval/evaluate.h"

#include <gmock/gmock.h>

#include "cascade/base/thread_pool.h"
#include "tests/support/samples.h"

namespace cascade {
namespace {

using test::Fails;
using test::IsInvalid;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;

// The portrait three times: labelled rightly, labelled elsewhere, and with its face ignored.
class EvaluateTest : public testing::Test {
 protected:
  EvaluateTest() {
    options.detect.pyramid.min_size = {150, 150};
    face = Must(Detect(scanner, test::Portrait(), options.detect)).at(0);
    dataset.items = {{.name = "right", .objects = {{face.box}}},
                     {.name = "elsewhere", .objects = {{kElsewhere}}},
                     {.name = "ignored", .objects = {{.box = face.box, .ignored = true}}}};
  }

  static constexpr Box kElsewhere{0, 450, 100, 100};
  const std::string photo = Must(ReadFile(test::kPortrait));
  const Scanner scanner{test::StockModel("lbpcascades/lbpcascade_frontalface.xml")};
  ItemReader read = [this](size_t) { return photo; };
  EvalOptions options;
  Detection face;
  Dataset dataset;
};

TEST_F(EvaluateTest, CountsAndNamesTheMistakes) {
  std::vector<size_t> progress;
  options.on_progress = [&](size_t done, size_t) { progress.push_back(done); };
  const Evaluation result = Must(Evaluate(scanner, dataset, read, options));
  EXPECT_EQ(result.figures.images, 3);
  EXPECT_EQ(result.figures.objects, 2);
  EXPECT_EQ(result.figures.average_precision, 0.25);
  EXPECT_THAT(result.misses, ElementsAre(Mistake{1, kElsewhere}));
  EXPECT_THAT(result.false_alarms, ElementsAre(Mistake{1, face.box, face.score}));
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("1 of the 2 objects were missed at a size")));
  EXPECT_THAT(progress, ElementsAre(1, 2, 3));

  ThreadPool(1).Run(
      [&] { EXPECT_EQ(Must(Evaluate(scanner, dataset, read, options)).figures, result.figures); });
}

TEST_F(EvaluateTest, TheModelsThresholdDoesNotCutTheCurve) {
  ModelSpec strict = scanner.model().spec();
  strict.min_score = 2 * face.score;
  const Evaluation result =
      Must(Evaluate(Scanner(Must(Model::Create(strict))), dataset, read, options));
  EXPECT_EQ(result.figures.all.correct, 1);
  EXPECT_EQ(result.at_model_threshold.value().correct, 0);
}

TEST_F(EvaluateTest, ADamagedPhotoIsLeftOutAndALostOneIsAnError) {
  read = [&](size_t index) { return index == 1 ? photo.substr(0, 2000) : photo; };
  const Evaluation result = Must(Evaluate(scanner, dataset, read, options));
  EXPECT_EQ(result.figures.objects, 1);
  EXPECT_THAT(result.warnings, ElementsAre(HasSubstr("elsewhere is left out")));

  read = [](size_t) { return "no image"; };
  EXPECT_THAT(Evaluate(scanner, dataset, read, options), IsInvalid("can be decoded"));
  read = [](size_t) { return absl::DataLossError("gone"); };
  EXPECT_THAT(Evaluate(scanner, dataset, read, options),
              Fails(absl::StatusCode::kDataLoss, "gone"));
}

TEST_F(EvaluateTest, StopsAndRefuses) {
  options.detect.stop = [] { return true; };
  EXPECT_THAT(Evaluate(scanner, dataset, read, options), Fails(absl::StatusCode::kCancelled, ""));
  EXPECT_THAT(CheckEvaluation(dataset, {.min_iou = 0}), IsInvalid("IoU"));
  EXPECT_THAT(CheckEvaluation({{dataset.items[2]}}, {}), IsInvalid("nothing to find"));
  dataset.items[0].kind = ItemKind::kCrop;
  EXPECT_THAT(CheckEvaluation(dataset, {}), IsInvalid("whole photos"));
}

}  // namespace
}  // namespace cascade
