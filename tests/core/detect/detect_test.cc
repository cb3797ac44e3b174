#include "cascade/detect/detect.h"

#include <cmath>

#include <gmock/gmock.h>

#include "tests/support/opencv_oracle.h"
#include "tests/support/samples.h"

namespace cascade {
namespace {

using test::IsInvalid;
using test::Must;

class DetectFaces : public testing::Test {
 protected:
  static constexpr char kFile[] = "/usr/share/opencv4/lbpcascades/lbpcascade_frontalface.xml";

  std::vector<Detection> Find(const DetectOptions& options) {
    return Must(Detect(scanner_, portrait_, options));
  }

  const Scanner scanner_{test::StockModel(kFile)};
  const Image portrait_ = test::Portrait();
};

TEST_F(DetectFaces, RanksTheFaceFirst) {
  const std::vector<Detection> found = Find({.pyramid = {1.02}, .min_neighbors = 1});
  ASSERT_GE(found.size(), 2);
  const Box eyes_to_mouth{210, 180, 110, 110};
  EXPECT_EQ(Intersection(found[0].box, eyes_to_mouth), eyes_to_mouth);
  EXPECT_TRUE(std::ranges::is_sorted(found, std::greater(), &Detection::score));
}

TEST_F(DetectFaces, ThresholdAndCapKeepTheBest) {
  std::vector<Detection> all = Find({.min_neighbors = 0});
  ASSERT_GT(all.size(), 5);
  all.resize(5);
  EXPECT_EQ(Find({.min_neighbors = 0, .max_detections = 5}), all);
  EXPECT_EQ(Find({.min_neighbors = 0, .min_score = all.back().score}), all);
}

TEST_F(DetectFaces, TheModelsThresholdIsOnlyADefault) {
  ModelSpec spec = scanner_.model().spec();
  spec.min_score = 1e6;
  const Scanner strict(Must(Model::Create(spec)));
  EXPECT_THAT(Must(Detect(strict, portrait_)), testing::IsEmpty());
  EXPECT_EQ(Must(Detect(strict, portrait_, {.min_score = -1000})), Find({}));
}

TEST_F(DetectFaces, ARegionIsScannedAsIfCutOut) {
  std::vector<Detection> expected =
      Must(Detect(scanner_, portrait_.view().Crop({101, 53, 411, 400})));
  ASSERT_FALSE(expected.empty());
  for (Detection& detection : expected) {
    detection.box.x += 101;
    detection.box.y += 53;
  }
  EXPECT_EQ(Find({.region = Box{101, 53, INT32_MAX, 400}}), expected);
}

TEST_F(DetectFaces, SizeLimitsAndColourMatchOpenCv) {
  cv::CascadeClassifier opencv(kFile);
  const Image bgr = test::Portrait(PixelFormat::kBgr);
  const DetectOptions options{.pyramid = {1.05, {60, 60}, {220, 220}}, .min_neighbors = 0};
  const std::vector<Box> expected = test::OpenCvBoxes(opencv, bgr, options);
  ASSERT_FALSE(expected.empty());
  EXPECT_EQ(test::SortedBoxes(Must(Detect(scanner_, bgr, options))), expected);
  EXPECT_EQ(test::SortedBoxes(Must(Detect(scanner_, test::Portrait(PixelFormat::kRgb), options))),
            expected);
}

TEST_F(DetectFaces, RefusesBadOptions) {
  EXPECT_THAT(Detect(scanner_, portrait_, {.min_neighbors = -1}), IsInvalid("neighbours"));
  EXPECT_THAT(Detect(scanner_, portrait_, {.min_score = std::nanf("")}), IsInvalid("not a number"));
  EXPECT_THAT(Detect(scanner_, portrait_, {.max_detections = -1}), IsInvalid("detections"));
  EXPECT_THAT(Detect(scanner_, portrait_, {.region = Box{600, 0, 50, 50}}),
              IsInvalid("holds no pixel of the 512x600 image"));
}

}  // namespace
}  // namespace cascade
