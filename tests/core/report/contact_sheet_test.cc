#include "cascade/report/contact_sheet.h"

#include <opencv2/core.hpp>

#include "cascade/dataset/vec.h"
#include "cascade/image/draw.h"
#include "cascade/image/mat.h"
#include "tests/core/dataset/dataset_fixture.h"

namespace cascade::test {
namespace {

class ContactSheet : public DatasetTest {
 protected:
  static int Count(const Image& sheet, Colour colour) {
    const cv::Scalar_<int> value(colour.red, colour.green, colour.blue);
    cv::Mat same;
    cv::inRange(AsMat(sheet), cv::Scalar(value), cv::Scalar(value), same);
    return cv::countNonZero(same);
  }
};

TEST_F(ContactSheet, TellsObjectsFromIgnoredRegions) {
  WriteImages({"a.jpg"});
  Write("info.dat", "a.jpg 1 10 10 40 40");
  Load({.data = {"info.dat"}});
  const Image objects = Must(DrawContactSheet(loaded_));
  EXPECT_GT(Count(objects, PaletteColour(0)), 300);
  EXPECT_EQ(Count(objects, PaletteColour(1)), 0);
  Load({.negatives = {"info.dat"}});
  const Image ignored = Must(DrawContactSheet(loaded_));
  EXPECT_EQ(Count(ignored, PaletteColour(1)), Count(objects, PaletteColour(0)));
  EXPECT_LT(ignored.height(), objects.height()) << "an ignored region is no example";
}

TEST_F(ContactSheet, StaysSmallForManySamplesAndOddShapes) {
  const std::vector<uint8_t> pixels(16, 77);
  Write("a.vec", WriteVec(std::vector<ImageView>(5000, {pixels.data(), 4, 4, 4})));
  Write("odd/wide.pgm", Pgm(5000, 1));
  Write("odd/tall.pgm", Pgm(1, 5000));
  Load({.positives = {"a.vec"}, .negatives = {"odd"}});
  const Image sheet = Must(DrawContactSheet(loaded_));
  EXPECT_LE(sheet.size().area(), 1600 * 1000);
  EXPECT_GT(Count(sheet, {77, 77, 77}), 100'000);
}

}  // namespace
}  // namespace cascade::test
