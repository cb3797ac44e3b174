#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/geometry.h"
#include "cascade/dataset/problems.h"
#include "cascade/model/model.h"

// What label files say, before it is checked against the images. Each format's reader only fills
// these in: it opens no file, and leaves finding images and rounding boxes to shared code.
namespace cascade {

inline constexpr size_t kMaxLabelFileBytes = size_t{512} << 20;

struct Vertex {
  double x = 0;
  double y = 0;
};

struct Shape {
  int line = 0;
  std::string label;           // Empty where the format has none; it then goes with any label.
  std::vector<Vertex> points;  // The box is their bounds.
  bool is_outline = false;     // The points are a polygon.
  bool ignored = false;
};

// One image.
struct Record {
  int line = 0;
  std::vector<std::string> names;  // Paths as they are written; the first that is found counts.
  std::vector<Shape> shapes;
  Size size;               // What the labels say that it is, if they do.
  bool fractions = false;  // Points are fractions of the image's size.
  bool embedded = false;   // The label file holds a copy of the image.
};

enum class LabelFormat {
  kUnknown,
  kImageList,
  kInfo,
  kLabelMe,
  kLabelmeJson,
  kVoc,
  kCoco,
  kYolo,
  kDlib,
  kCsv,
};

const char* FormatName(LabelFormat format);

struct LabelFile {
  std::filesystem::path path;
  LabelFormat format = LabelFormat::kUnknown;
  std::vector<Record> records;
  Findings findings;

  void Error(int line, std::string_view what) { findings.errors.Add(path, line, what); }

  // Parses the value of `field`, or reports it.
  std::optional<double> Number(int line, std::string_view field, std::string_view text);
};

// A size from the labels; empty if the numbers cannot be one.
Size DeclaredSize(std::optional<double> width, std::optional<double> height);

// Reads a label file and decodes its text.
absl::StatusOr<std::string> ReadLabelText(const std::filesystem::path& path);

// Recognises the format from the text, and reads it. Text that holds no labels leaves the format
// unknown and is no error. YOLO's labels are the class numbers.
void ParseLabels(std::string_view text, LabelFile& file);

// The readers behind ParseLabels. The first three recognise their own formats.
void ParseXmlLabels(std::string_view text, LabelFile& file);
void ParseJsonLabels(std::string_view text, LabelFile& file);
void ParseCsvLabels(std::string_view text, LabelFile& file);
bool LooksLikeList(std::string_view text);
void ParseList(std::string_view text, LabelFile& file);
bool LooksLikeYolo(std::string_view text);
void ParseYoloLabels(std::string_view text, LabelFile& file);

// The bytes of the image in a labelme JSON file.
absl::StatusOr<std::string> ExtractEmbeddedImage(std::string_view text);

}  // namespace cascade
