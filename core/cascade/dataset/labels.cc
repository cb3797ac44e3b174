#include "cascade/dataset/labels.h"

#include <utility>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/text.h"

namespace cascade {

const char* FormatName(LabelFormat format) {
  static constexpr const char* kNames[] = {
      "unknown",    "image list", "OpenCV info", "LabelMe XML", "labelme JSON",
      "Pascal VOC", "COCO",       "YOLO",        "dlib XML",    "CSV"};
  return kNames[static_cast<int>(format)];
}

std::optional<double> LabelFile::Number(int line, std::string_view field, std::string_view text) {
  text = Trim(text);
  const std::optional<double> number = ParseNumber(text);
  if (!number) {
    Error(line, std::string(field) +
                    (text.empty() ? " is missing" : " is " + Quoted(text) + ", not a number"));
  }
  return number;
}

Size DeclaredSize(std::optional<double> width, std::optional<double> height) {
  const auto valid = [](std::optional<double> side) { return side && *side >= 1 && *side < 1e9; };
  if (!valid(width) || !valid(height)) return {};
  return {static_cast<int>(*width), static_cast<int>(*height)};
}

absl::StatusOr<std::string> ReadLabelText(const std::filesystem::path& path) {
  CASCADE_ASSIGN_OR_RETURN(std::string bytes, ReadFile(path, kMaxLabelFileBytes));
  return DecodeText(std::move(bytes));
}

void ParseLabels(std::string_view text, LabelFile& file) {
  const std::string_view start = Trim(text);
  const std::string extension = Extension(file.path);
  if (extension == ".xml" || start.starts_with('<')) return ParseXmlLabels(text, file);
  if (extension == ".json") return ParseJsonLabels(text, file);
  ParseCsvLabels(text, file);
  if (file.format != LabelFormat::kUnknown) return;
  if (LooksLikeList(text)) return ParseList(text, file);
  if (LooksLikeYolo(text)) return ParseYoloLabels(text, file);
  if (start.starts_with('{')) ParseJsonLabels(text, file);
}

}  // namespace cascade
