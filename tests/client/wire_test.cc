#include <limits>

#include "cascade/wire/dataset.h"
#include "cascade/wire/training.h"
#include "tests/support/status.h"

namespace cascade::wire {
namespace {

using test::Must;

TEST(WireTest, EveryTrainingOptionCrossesTheWire) {
  TrainOptions options;
  EXPECT_EQ(Must(FromProto(v1::TrainingOptions())), options);
  options = {
      .features = FeatureFamily::kHaar,
      .haar_mode = HaarMode::kAll,
      .label = "car",
      .window = Size{40, 16},
      .positives = 1,
      .negatives = 2,
      .stages = 3,
      .acceptance_ratio_break = 0.1,
      .loss = Loss::kLogit,
      .min_hit_rate = 0.2,
      .max_false_alarm_rate = 0.3,
      .max_weak_count = 4,
      .max_depth = 5,
      .weight_trim_rate = 0.4,
      .augmentation = Augmentation::kDistort,
      .mirror = false,
      .distortion = {0.7, 0.8, 0.9, 6, 0, 7, 0.5},
      .seed = 0,
      .memory_mib = 8,
      .hold_back = 0.3,
      .soft = {
          SoftRecipe::kPaper, 9, 0.6, Size{10, 11}, {12, 13, 15, 17, 0, Size{18, 19}, 20, 21}}};
  const v1::TrainingOptions message = ToProto(options);
  EXPECT_EQ(Must(FromProto(message)), options);
  EXPECT_EQ(message.features(), v1::FEATURE_FAMILY_HAAR);
  EXPECT_EQ(message.haar_mode(), v1::HAAR_MODE_ALL);
  EXPECT_EQ(message.loss(), v1::LOSS_LOGIT);
  EXPECT_EQ(message.augmentation(), v1::AUGMENTATION_DISTORT);
}

TEST(WireTest, RefusesAChoiceOfALaterRelease) {
  v1::TrainingOptions message;
  message.set_loss(static_cast<v1::Loss>(99));
  EXPECT_THAT(FromProto(message), test::IsInvalid("loss"));
}

TEST(WireTest, ItemsCrossTheWireAndBadOnesAreNamed) {
  const Item item{"a.jpg", ItemKind::kPhoto, {{{1, 2, 3, 4}, "car", true, {{0.5, 1.5}}}}};
  v1::Manifest manifest;
  *manifest.add_items() = ToProto(item);
  *manifest.add_items() = ToProto(Item{"caf\xe9.vec", ItemKind::kVec});
  const Dataset dataset = Must(FromProto(manifest));
  EXPECT_EQ(dataset.items[0], item);
  EXPECT_EQ(dataset.items[1], (Item{"caf\uFFFD.vec", ItemKind::kVec}));

  manifest.mutable_items(0)->mutable_objects(0)->mutable_box()->set_x(
      std::numeric_limits<int>::max());
  EXPECT_THAT(FromProto(manifest), test::IsInvalid("a.jpg"));
}

}  // namespace
}  // namespace cascade::wire
