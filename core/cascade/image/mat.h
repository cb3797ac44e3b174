#pragma once

#include <opencv2/core/mat.hpp>

#include "cascade/image/image.h"

// Lends pixels to OpenCV and back, without copying. Public headers do not include this one.
namespace cascade {

// Write through the result only where the pixels are the caller's to change.
inline cv::Mat AsMat(ImageView image) {
  return {image.height, image.width, CV_8UC(ChannelCount(image.format)),
          const_cast<uint8_t*>(image.pixels), image.stride};
}

// `mat` has eight bits a channel, and is BGR if it has colour.
inline ImageView AsView(const cv::Mat& mat) {
  return {mat.data, mat.cols, mat.rows, mat.step,
          mat.channels() == 1 ? PixelFormat::kGrey : PixelFormat::kBgr};
}

}  // namespace cascade
