#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <opencv2/core/mat.hpp>

// Small image files of every kind, written by other code than ours.
namespace cascade::test {

// Noise of an odd size, so that padding and partial blocks show.
cv::Mat Noise(int type, cv::Size size = {53, 37});

std::string EncodeWithOpenCv(const char* extension, const cv::Mat& image,
                             const std::vector<int>& options = {});

std::string CmykJpeg();
std::string PngOfType(int colour_type, int bit_depth, bool interlaced);
std::string TiledTiff(int orientation);

// Adds EXIF data to a file. A PNG gets it after its pixels.
std::string JpegWithOrientation(std::string jpeg, int orientation);
std::string PngWithOrientation(std::string png, int orientation);
std::string WebpWithOrientation(const std::string& webp, cv::Size size, int orientation);

struct NamedFile {
  std::string name;
  std::string bytes;
};

// One of each kind that we read.
std::vector<NamedFile> EveryKindOfImage();

}  // namespace cascade::test
