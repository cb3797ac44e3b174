#include <random>
#include <string>

#include <gtest/gtest.h>
#include <opencv2/imgcodecs.hpp>

#include "cascade/image/decode.h"
#include "tests/core/image/image_files.h"
#include "tests/support/status.h"

namespace cascade::test {
namespace {

using std::string_literals::operator""s;

std::string ProgressiveJpeg() {
  return EncodeWithOpenCv(".jpg", Noise(CV_8UC1), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
}

TEST(DecodeImage, RefusesEveryFormatWhenCutOff) {
  for (const auto& [name, bytes] : EveryKindOfImage()) {
    for (const int percent : {50, 90}) {
      EXPECT_THAT(DecodeImage(bytes.substr(0, bytes.size() * percent / 100)), IsInvalid("cut off"))
          << name << " at " << percent << "%";
    }
    for (size_t size = 0; size < 100; ++size) {
      EXPECT_FALSE(DecodeImage(bytes.substr(0, size)).ok()) << name << " at " << size;
    }
  }
}

TEST(DecodeImage, RefusesAJpegCutBetweenScansOrClosedAfterACut) {
  const std::string progressive = ProgressiveJpeg();
  EXPECT_THAT(DecodeImage(progressive.substr(0, progressive.rfind("\xFF\xC4"))),
              IsInvalid("cut off"));
  const std::string baseline = EncodeWithOpenCv(".jpg", Noise(CV_8UC3));
  EXPECT_THAT(DecodeImage(baseline.substr(0, baseline.size() / 2) + "\xFF\xD9"),
              IsInvalid("cut off"));
}

TEST(DecodeImage, RefusesAJpegWithEndlessScans) {
  std::string jpeg = ProgressiveJpeg();
  const size_t first = jpeg.find("\xFF\xDA");
  const std::string scan = jpeg.substr(first, jpeg.find("\xFF\xC4", first) - first);
  for (int i = 0; i < 200; ++i) jpeg.insert(first, scan);
  EXPECT_THAT(DecodeImage(jpeg), IsInvalid("progressive scans"));
}

TEST(DecodeImage, RefusesAClaimedSizeBeforeAllocatingIt) {
  std::string jpeg = EncodeWithOpenCv(".jpg", Noise(CV_8UC3));
  jpeg.replace(jpeg.find("\xFF\xC0") + 5, 4, "\x4E\x20\x4E\x20");
  EXPECT_THAT(DecodeImage(jpeg), IsInvalid("20000x20000"));
  EXPECT_THAT(ReadImageSize(jpeg), IsInvalid("250 megapixels"));
  EXPECT_THAT(ReadImageSize("P5 15000 15000 255 abc"), IsInvalid("cut off"));
  EXPECT_THAT(ReadImageSize(EncodeWithOpenCv(".png", cv::Mat::zeros(1, 70'000, CV_8UC1))),
              IsInvalid("too large"));
}

TEST(DecodeImage, RefusesASizeThatTheBytesCannotFill) {
  std::string jpeg = EncodeWithOpenCv(".jpg", Noise(CV_8UC3));
  const size_t frame = jpeg.find("\xFF\xC0");
  jpeg.replace(frame + 5, 4, "\x3A\x98\x3A\x98");  // 15000x15000.
  EXPECT_THAT(DecodeImage(jpeg), IsInvalid("cut off"));
  jpeg[frame + 1] = '\xC9';  // Arithmetic coding.
  EXPECT_THAT(ReadImageSize(jpeg), IsInvalid("cut off"));

  std::string tiff = EncodeWithOpenCv(".tif", Noise(CV_8UC3));
  for (const std::string& tag : {"\0\1"s, "\1\1"s, "\x16\1"s}) {  // Width, height, rows a strip.
    tiff.replace(tiff.rfind(tag + "\3\0\1\0\0\0"s) + 8, 2, "\x40\x1F");  // 8000.
  }
  EXPECT_THAT(DecodeImage(tiff), IsInvalid("No space for strip"));
}

TEST(DecodeImage, RefusesWhatWouldTakeTooMuchMemoryToDecode) {
  // 38 bytes that make a valid picture of 15800x15800, all black.
  const std::string webp =
      "RIFF\36\0\0\0WEBPVP8L\22\0\0\0\57\267\375\155\17\50\100\1\12\320\377\2\0\0\0\0\0\0"s;
  EXPECT_THAT(DecodeImage(webp), IsInvalid("too large for this kind of WebP"));
  std::string jpeg = EncodeWithOpenCv(".jpg", Noise(CV_8UC3), {cv::IMWRITE_JPEG_PROGRESSIVE, 1});
  jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, "\x3A\x98\x3A\x98");
  EXPECT_THAT(ReadImageSize(jpeg), IsInvalid("over the limit of 512"));
}

TEST(DecodeImage, RefusesAPngChunkThatClaimsMoreThanTheFileHolds) {
  const std::string png = EncodeWithOpenCv(".png", Noise(CV_8UC1));
  for (const size_t at : {png.find("IDAT") - 4, png.rfind("IEND") - 4}) {
    EXPECT_THAT(ReadImageSize(std::string(png).insert(at, "\x3D\0\0\4eXIf"s)),
                IsInvalid("cut off"));
  }
}

TEST(DecodeImage, RefusesABmpOfNegativeWidth) {
  std::string bmp = EncodeWithOpenCv(".bmp", Noise(CV_8UC3));
  EXPECT_THAT(DecodeImage(bmp.replace(18, 8, "\0\0\0\x86\0\0\0\x74"s)),
              IsInvalid("header is damaged"));
}

TEST(DecodeImage, SaysWhatAFileIsInstead) {
  EXPECT_THAT(DecodeImage(""), IsInvalid("empty"));
  EXPECT_THAT(DecodeImage("<!DOCTYPE html><title>404</title>"), IsInvalid("HTML"));
  EXPECT_THAT(DecodeImage("\0\0\0\x18"s + "ftypheic"), IsInvalid("HEIC"));
  std::string dicom(132, 0);
  EXPECT_THAT(DecodeImage(dicom.replace(128, 4, "DICM")), IsInvalid("DICOM"));
  EXPECT_THAT(DecodeImage(dicom.replace(8, 4, "WEBP")), IsInvalid("WebP"));
  EXPECT_THAT(DecodeImage("hello"), IsInvalid("unknown kind"));
}

TEST(DecodeImage, AgreesWithTheHeaderOrFailsOnDamagedFiles) {
  std::mt19937 random(1);
  for (const auto& [name, original] : EveryKindOfImage()) {
    for (int round = 0; round < 20; ++round) {
      std::string bytes = original;
      bytes[random() % std::min<size_t>(bytes.size(), 200)] ^= static_cast<char>(1 << random() % 8);
      const absl::StatusOr<Image> image = DecodeImage(bytes);
      if (image.ok()) {
        EXPECT_EQ(image->size(), Must(ReadImageSize(bytes))) << name;
      } else {
        EXPECT_THAT(image, IsInvalid("")) << name;
      }
    }
  }
}

}  // namespace
}  // namespace cascade::test
