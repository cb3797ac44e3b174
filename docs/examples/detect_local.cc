// Finds objects with libcascade alone, without a server.
//
//   example_detect_local cascade.xml photo.jpg

#include <iostream>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/detect/detect.h"
#include "cascade/image/decode.h"
#include "cascade/model/xml.h"

namespace {

absl::Status Run(const char* model_file, const char* image_file) {
  CASCADE_ASSIGN_OR_RETURN(const std::string xml, cascade::ReadFile(model_file));
  CASCADE_ASSIGN_OR_RETURN(const cascade::Model model, cascade::ReadModelXml(xml));
  // Make the scanner once. Any number of threads may share it.
  const cascade::Scanner scanner(model);

  // Pixels that you hold already, such as a cv::Mat's, go in an ImageView instead.
  CASCADE_ASSIGN_OR_RETURN(const std::string encoded, cascade::ReadFile(image_file));
  CASCADE_ASSIGN_OR_RETURN(const cascade::Image image,
                           cascade::DecodeImage(encoded, scanner.pixel_format()));

  CASCADE_ASSIGN_OR_RETURN(const auto detections, cascade::Detect(scanner, image));
  for (const auto& [box, score, neighbors] : detections) {
    std::cout << box.width << "x" << box.height << " at " << box.x << "," << box.y << " scores "
              << score << "\n";
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: " << argv[0] << " MODEL.xml IMAGE\n";
    return 2;
  }
  const absl::Status status = Run(argv[1], argv[2]);
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? 0 : 1;
}
