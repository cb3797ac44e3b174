#include "cascade/image/decode.h"

#include <string>

#include <gtest/gtest.h>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>

#include "cascade/image/encode.h"
#include "cascade/image/mat.h"
#include "tests/core/image/image_files.h"
#include "tests/support/status.h"

namespace cascade::test {
namespace {

cv::Mat Oracle(const std::string& bytes, int flags) {
  return cv::imdecode(std::vector<uint8_t>(bytes.begin(), bytes.end()), flags);
}

cv::Mat Decode(const std::string& bytes, PixelFormat format = PixelFormat::kGrey) {
  return AsMat(Must(DecodeImage(bytes, format))).clone();
}

double Distance(const cv::Mat& a, const cv::Mat& b) {
  return a.size() == b.size() ? cv::norm(a, b, cv::NORM_INF) : 1000;
}

TEST(DecodeImage, GivesOpenCvsPixelsInEveryFormat) {
  for (const auto& [name, bytes] : EveryKindOfImage()) {
    SCOPED_TRACE(name);
    const cv::Mat grey = Oracle(bytes, cv::IMREAD_GRAYSCALE);
    EXPECT_EQ(Distance(Decode(bytes), grey), 0);
    EXPECT_EQ(Distance(Decode(bytes, PixelFormat::kBgr), Oracle(bytes, cv::IMREAD_COLOR)), 0);
    EXPECT_EQ(Must(ReadImageSize(bytes)), (Size{grey.cols, grey.rows}));
  }
}

TEST(DecodeImage, PutsRedFirstInRgb) {
  const cv::Mat red(2, 2, CV_8UC3, cv::Scalar(0, 0, 255));
  EXPECT_EQ(Decode(EncodeWithOpenCv(".png", red), PixelFormat::kRgb).at<cv::Vec3b>(1, 1),
            cv::Vec3b(255, 0, 0));
}

TEST(DecodeImage, TurnsEveryFormatUpright) {
  const cv::Mat stored = Noise(CV_8UC3, {53, 150});
  for (int orientation = 0; orientation <= 9; ++orientation) {
    SCOPED_TRACE(orientation);
    const std::string jpeg = JpegWithOrientation(EncodeWithOpenCv(".jpg", stored), orientation);
    const cv::Mat upright = Oracle(jpeg, cv::IMREAD_COLOR);
    EXPECT_EQ(Distance(Decode(jpeg, PixelFormat::kBgr), upright), 0);
    EXPECT_EQ(Distance(Decode(jpeg), Oracle(jpeg, cv::IMREAD_GRAYSCALE)), 0);

    const cv::Mat same = Oracle(jpeg, cv::IMREAD_COLOR | cv::IMREAD_IGNORE_ORIENTATION);
    for (const std::string& lossless :
         {PngWithOrientation(EncodeWithOpenCv(".png", same), orientation),
          WebpWithOrientation(EncodeWithOpenCv(".webp", same), same.size(), orientation)}) {
      EXPECT_EQ(Distance(Decode(lossless, PixelFormat::kBgr), upright), 0);
      EXPECT_EQ(Must(ReadImageSize(lossless)), (Size{upright.cols, upright.rows}));
    }
  }
}

TEST(DecodeImage, TurnsATiffByItsOwnTag) {
  const std::string png = EncodeWithOpenCv(".png", Decode(TiledTiff(1)));
  for (int orientation = 2; orientation <= 8; ++orientation) {
    const cv::Mat upright = Oracle(PngWithOrientation(png, orientation), cv::IMREAD_GRAYSCALE);
    EXPECT_EQ(Distance(Decode(TiledTiff(orientation)), upright), 0) << orientation;
  }
}

TEST(DecodeImage, NeedsNothingAfterTheLastPixelOfAJpeg) {
  const std::string jpeg = EncodeWithOpenCv(".jpg", Noise(CV_8UC3));
  EXPECT_EQ(Distance(Decode(jpeg + "a phone's video clip \xFF\xD8"), Decode(jpeg)), 0);
  EXPECT_EQ(Distance(Decode(jpeg.substr(0, jpeg.size() - 2)), Decode(jpeg)), 0);
}

TEST(DecodeImage, ReadsABmpWhoseTopRowComesFirst) {
  std::string bmp = EncodeWithOpenCv(".bmp", Noise(CV_8UC3));
  const int32_t height = -37;
  std::memcpy(&bmp[22], &height, sizeof height);
  EXPECT_EQ(Distance(Decode(bmp), Oracle(bmp, cv::IMREAD_GRAYSCALE)), 0);
}

TEST(EncodeImage, WritesWhatOpenCvReads) {
  for (const int type : {CV_8UC1, CV_8UC3}) {
    const cv::Mat part = Noise(type)(cv::Rect(3, 2, 31, 20));
    EXPECT_EQ(Distance(Oracle(Must(EncodePng(AsView(part))), cv::IMREAD_UNCHANGED), part), 0);
    const cv::Mat flat(40, 50, type, cv::Scalar(200, 100, 30));
    EXPECT_LE(Distance(Oracle(Must(EncodeJpeg(AsView(flat))), cv::IMREAD_UNCHANGED), flat), 2);
  }
  EXPECT_FALSE(EncodeJpeg({}).ok());
  EXPECT_FALSE(EncodePng({}).ok());
}

TEST(ViewRawPixels, TakesRowsWithOrWithoutPadding) {
  const std::string bytes = "abcdef..ghijkl..";
  EXPECT_EQ(Must(ViewRawPixels(bytes, {2, 2}, PixelFormat::kRgb, 8)).row(1)[0], 'g');
  EXPECT_EQ(Must(ViewRawPixels(bytes, {4, 4}, PixelFormat::kGrey)).row(1)[0], 'e');
  EXPECT_TRUE(ViewRawPixels(bytes.substr(0, 14), {2, 2}, PixelFormat::kBgr, 8).ok());
}

TEST(ViewRawPixels, RefusesBytesThatDoNotMatchTheSize) {
  const std::string bytes(48, 'x');
  EXPECT_THAT(ViewRawPixels(bytes, {7, 7}, PixelFormat::kGrey), IsInvalid("take 49 bytes"));
  EXPECT_THAT(ViewRawPixels(bytes, {4, 4}, PixelFormat::kGrey), IsInvalid("48 were given"));
  EXPECT_THAT(ViewRawPixels(bytes, {4, 4}, PixelFormat::kRgb, 4), IsInvalid("stride of 4"));
  EXPECT_THAT(ViewRawPixels(bytes, {4, 3}, PixelFormat::kGrey, size_t{1} << 63),
              IsInvalid("stride"));
  EXPECT_THAT(ViewRawPixels(bytes, {-4, -12}, PixelFormat::kGrey), IsInvalid("no pixels"));
}

}  // namespace
}  // namespace cascade::test
