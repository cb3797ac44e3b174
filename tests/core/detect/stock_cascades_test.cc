#include <gmock/gmock.h>

#include "cascade/detect/detect.h"
#include "tests/core/detect/random_models.h"
#include "tests/support/opencv_oracle.h"
#include "tests/support/samples.h"

namespace cascade {
namespace {

using test::Must;

TEST(StockCascades, AllGiveOpenCvsBoxesOnAPortrait) {
  const Image portrait = Resample(test::Portrait(), {205, 240}, {0, 0, 205, 240});
  int files = 0;
  size_t boxes = 0;
  for (const auto& file : Must(ListFiles(test::kStockCascades))) {
    if (file.extension() != ".xml") continue;
    SCOPED_TRACE(file);
    ++files;
    const Scanner scanner(test::StockModel(file));
    cv::CascadeClassifier opencv(file);
    for (const int min_neighbors : {0, 3}) {
      const DetectOptions options{.pyramid = {1.2}, .min_neighbors = min_neighbors};
      const std::vector<Box> expected = test::OpenCvBoxes(opencv, portrait, options);
      boxes += expected.size();
      test::OnEveryInstructionSet([&] {
        EXPECT_EQ(test::SortedBoxes(Must(Detect(scanner, portrait, options))), expected);
      });
    }
  }
  EXPECT_GE(files, 22);
  EXPECT_GT(boxes, 200);
}

TEST(StockCascades, ReadBackFromWhatWeWrite) {
  for (const char* name : {"haarcascades/haarcascade_eye_tree_eyeglasses.xml",
                           "haarcascades/haarcascade_licence_plate_rus_16stages.xml",
                           "lbpcascades/lbpcascade_silverware.xml"}) {
    const Model model = test::StockModel(name);
    EXPECT_TRUE(Must(ReadModelXml(WriteModelXml(model))).spec() == model.spec()) << name;
  }
}

}  // namespace
}  // namespace cascade
