// Every text format of labels: objects lie inside their image, and messages are safe to print.

#include <cstddef>
#include <string>
#include <utility>

#include "cascade/dataset/labels.h"
#include "cascade/dataset/objects.h"
#include "cascade/dataset/text.h"
#include "cascade/dataset/yolo.h"
#include "tests/fuzz/require.h"

namespace cascade::fuzz {
namespace {

void FuzzLabels(std::string bytes) {
  const absl::StatusOr<std::string> text = DecodeText(std::move(bytes));
  if (!text.ok()) return;
  LabelFile file{.path = "a.txt"};
  ParseLabels(*text, file);
  if (file.format == LabelFormat::kUnknown) {
    const YoloConfig config = ParseYoloConfig(*text, "data.yaml", file.findings.errors);
    ParseYoloLabels(*text, file);
    NameClasses(config, file);
  }
  Entry entry;
  for (Record& record : file.records) {
    for (const std::string& name : record.names) FoldName(name);
    if (record.embedded) ExtractEmbeddedImage(*text).IgnoreError();
    entry.mentions.push_back({file.path, Role::kData, std::move(record)});
  }
  const ImageHeader sideways{{80, 100}, 6};
  for (const Object& object : PlaceObjects(entry, sideways, file.findings)) {
    Require(!object.box.empty() && Intersection(object.box, {0, 0, 100, 80}) == object.box);
    for (const auto [x, y] : object.outline) Require(x >= 0 && x <= 100 && y >= 0 && y <= 80);
  }
  for (const std::string& message : file.findings.errors.Messages()) {
    Require(Printable(message) == message);
  }
}

}  // namespace
}  // namespace cascade::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  cascade::fuzz::FuzzLabels({data, size});
  return 0;
}
