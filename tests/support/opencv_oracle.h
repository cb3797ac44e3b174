#pragma once

#include <algorithm>
#include <ostream>
#include <string>
#include <vector>

#include <opencv2/objdetect.hpp>

#include "cascade/detect/detect.h"
#include "cascade/image/mat.h"

namespace cascade {

inline void PrintTo(const Box& box, std::ostream* out) {
  *out << box.width << "x" << box.height << "+" << box.x << "+" << box.y;
}

namespace test {

inline std::vector<Box> SortedBoxes(const std::vector<Detection>& detections) {
  std::vector<Box> boxes(detections.size());
  std::ranges::transform(detections, boxes.begin(), &Detection::box);
  std::ranges::sort(boxes);
  return boxes;
}

// What OpenCV's detector finds with the same options, sorted.
inline std::vector<Box> OpenCvBoxes(cv::CascadeClassifier& classifier, ImageView image,
                                    const DetectOptions& options = {}) {
  const auto& [factor, min, max] = options.pyramid;
  std::vector<cv::Rect> rects;
  classifier.detectMultiScale(AsMat(image), rects, factor.value_or(1.1),
                              options.min_neighbors.value_or(3), 0, {min.width, min.height},
                              {max.width, max.height});
  std::vector<Box> boxes(rects.size());
  std::ranges::transform(rects, boxes.begin(), [](const cv::Rect& rect) {
    return Box{rect.x, rect.y, rect.width, rect.height};
  });
  std::ranges::sort(boxes);
  return boxes;
}

// Loads a file of the new format from memory.
inline cv::CascadeClassifier OpenCvClassifier(const std::string& xml) {
  cv::CascadeClassifier classifier;
  classifier.read(
      cv::FileStorage(xml, cv::FileStorage::READ | cv::FileStorage::MEMORY).getFirstTopLevelNode());
  return classifier;
}

}  // namespace test
}  // namespace cascade
