#include "cascade/dataset/vec.h"

#include <string>

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>

#include "cascade/image/mat.h"
#include "tests/core/image/image_files.h"
#include "tests/support/status.h"

namespace cascade::test {
namespace {

using std::string_literals::operator""s;

// Two samples of two pixels.
const std::string kVec = "\2\0\0\0\2\0\0\0\0\0\0\0"s + "\0\1\0\xFF\0"s + "\0\3\0\4\0"s;

TEST(Vec, HasOpenCvsLayout) {
  const uint8_t pixels[] = {1, 3, 255, 4};
  const ImageView columns[] = {{pixels, 1, 2, 2}, {pixels + 1, 1, 2, 2}};
  EXPECT_EQ(WriteVec(columns), kVec);
  const std::vector<Image> samples = Must(ReadVec(kVec, {1, 2}));
  ASSERT_EQ(samples.size(), 2);
  EXPECT_EQ(samples[0].row(1)[0], 255);
  EXPECT_EQ(samples[1].row(0)[0], 3);
}

TEST(Vec, FindsTheShapeOfItsSamples) {
  for (const Size size : {Size{24, 24}, Size{40, 16}, Size{16, 40}, Size{12, 48}, Size{75, 8}}) {
    cv::Mat strip = Noise(CV_8UC1, {size.width, 10 * size.height});
    cv::blur(strip, strip, {7, 3});
    std::vector<ImageView> samples(10);
    for (int i = 0; i < 10; ++i) {
      samples[i] = AsView(strip).Crop({0, i * size.height, size.width, size.height});
    }
    EXPECT_EQ(Must(InspectVec(WriteVec(samples))).size, size) << size.width;
  }
}

TEST(Vec, CountsOnlyWholeSamples) {
  const VecInfo info = Must(InspectVec(kVec.substr(0, kVec.size() - 1)));
  EXPECT_EQ(info.count, 1);
  EXPECT_EQ(info.declared, 2);
}

TEST(Vec, RefusesWhatItCannotRead) {
  EXPECT_THAT(InspectVec(""), IsInvalid("not a .vec file"));
  EXPECT_THAT(InspectVec("pos/1.jpg 1 0 0 24 24\n"), IsInvalid("not a .vec file"));
  EXPECT_THAT(InspectVec(kVec.substr(0, 14)), IsInvalid("no samples"));
  EXPECT_THAT(InspectVec(kVec + kVec), IsInvalid("sample 3"));
  EXPECT_THAT(ReadVec(kVec, {24, 24}), IsInvalid("have 2 pixels"));
}

}  // namespace
}  // namespace cascade::test
