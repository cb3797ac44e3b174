// Model XML: whatever is accepted can be written, read back the same, and scanned with.

#include <cmath>
#include <cstddef>
#include <random>
#include <string_view>

#include "cascade/detect/detect.h"
#include "cascade/model/xml.h"
#include "tests/fuzz/require.h"

namespace cascade::fuzz {
namespace {

Image Noise(Size size) {
  Image image(size);
  std::minstd_rand random;
  for (int64_t i = 0; i < size.area(); ++i) image.row(0)[i] = random() >> 8;
  return image;
}

void FuzzModel(std::string_view xml) {
  const absl::StatusOr<Model> model = ReadModelXml(xml);
  if (!model.ok()) return;
  const absl::StatusOr<Model> again = ReadModelXml(WriteModelXml(*model));
  Require(again.ok() && again->spec() == model->spec());

  // Barely larger than the window, so that a read beyond it leaves the image too.
  const Image image = Noise({model->window().width + 5, model->window().height + 3});
  const auto detections = Detect(Scanner(*model), image, {.min_neighbors = 1});
  if (!detections.ok()) return;
  for (const Detection& detection : *detections) {
    Require(Intersection(detection.box, {0, 0, image.width(), image.height()}) == detection.box);
    Require(std::isfinite(detection.score));
  }
}

}  // namespace
}  // namespace cascade::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  cascade::fuzz::FuzzModel({data, size});
  return 0;
}
