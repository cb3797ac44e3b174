#include "cascade/dataset/yolo.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <yaml-cpp/yaml.h>

#include "cascade/dataset/files.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxYamlBytes = 1 << 20;
constexpr size_t kMaxSplitParts = 1000;

// A box may overhang its image, but beyond this the numbers must be pixels.
constexpr double kMaxFraction = 2;

std::optional<Shape> ParseShape(const LineReader& line, LabelFile& file) {
  const auto fail = [&](std::string_view what) {
    file.Error(line.number(), what);
    return std::nullopt;
  };
  std::vector<double> numbers;
  for (const std::string_view word : SplitWords(line.line())) {
    const auto number = file.Number(line.number(), numbers.empty() ? "the class" : "a value", word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  if (numbers.size() < 5 || numbers.size() % 2 == 0) {
    return fail(absl::StrCat("expected a class and then a box (centre x, centre y, width, height) ",
                             "or a polygon's points, but the line has ", numbers.size(),
                             " numbers"));
  }
  if (numbers[0] < 0 || numbers[0] > 1e6 || numbers[0] != std::floor(numbers[0])) {
    return fail("the class must be a whole number from 0 up");
  }
  if (*std::max_element(numbers.begin() + 1, numbers.end()) > kMaxFraction) {
    return fail("YOLO's coordinates are fractions of the image from 0 to 1, not pixels");
  }
  Shape shape{.line = line.number(), .label = absl::StrCat(static_cast<int>(numbers[0]))};
  for (size_t i = 1; i < numbers.size(); i += 2)
    shape.points.push_back({numbers[i], numbers[i + 1]});
  shape.is_outline = shape.points.size() > 2;
  if (!shape.is_outline) {
    const auto [x, y] = shape.points[0];
    const auto [width, height] = shape.points[1];
    shape.points = {{x - width / 2, y - height / 2}, {x + width / 2, y + height / 2}};
  }
  return shape;
}

// Clipped, since an alias lets a few bytes stand for a long text any number of times.
std::string Scalar(const YAML::Node& node) {
  return node && node.IsScalar() ? node.Scalar().substr(0, 4096) : "";
}

fs::path AsPath(const YAML::Node& node) {
  std::string path = Scalar(node);
  std::ranges::replace(path, '\\', '/');
  return path;
}

void ParseYaml(const YAML::Node& root, YoloConfig& config) {
  if (!root.IsMap() || !root["names"]) return;
  const YAML::Node names = root["names"];
  for (const auto& entry : names) {
    const std::string id = names.IsMap() ? Scalar(entry.first) : absl::StrCat(config.names.size());
    config.names[id] = Scalar(names.IsMap() ? entry.second : entry).substr(0, kMaxLabelBytes + 1);
  }
  const YAML::Node train = root["train"];
  if (!train) return;
  config.train_line = train.Mark().line + 1;
  const fs::path base = AsPath(root["path"]);
  if (train.IsScalar()) config.train.push_back(base / AsPath(train));
  if (!train.IsSequence()) return;
  if (train.size() > kMaxSplitParts)
    throw YAML::Exception(train.Mark(), "over 1000 training folders");
  for (const YAML::Node& entry : train) config.train.push_back(base / AsPath(entry));
}

}  // namespace

bool LooksLikeYolo(std::string_view text) {
  LineReader lines(text);
  if (!lines.Next()) return false;
  const std::vector<std::string_view> words = SplitWords(lines.line());
  return words.size() >= 5 && std::ranges::all_of(words, [](std::string_view word) {
           return ParseNumber(word).has_value();
         });
}

void ParseYoloLabels(std::string_view text, LabelFile& file) {
  file.format = LabelFormat::kYolo;
  Record record{.names = {file.path.stem()}, .fractions = true};
  for (LineReader lines(text); lines.Next();) {
    if (std::optional<Shape> shape = ParseShape(lines, file)) {
      record.shapes.push_back(*std::move(shape));
    }
  }
  file.records.push_back(std::move(record));
}

bool IsYaml(const fs::path& path) {
  return Extension(path) == ".yaml" || Extension(path) == ".yml";
}

bool IsClassList(const fs::path& path) {
  const std::string name = absl::AsciiStrToLower(path.filename().native());
  return name == "classes.txt" || name.ends_with(".names") || name.ends_with(".labels");
}

YoloConfig ParseYoloConfig(std::string_view text, const fs::path& path, Problems& errors) {
  YoloConfig config{.path = path};
  if (text.size() > kMaxYamlBytes) {
    errors.Add(path, 0, "the file is larger than the limit of 1 MiB");
  } else if (!IsYaml(path)) {
    // There are no comments here: "#" is a class to those who detect characters.
    for (const std::string& line : std::vector<std::string>(
             absl::StrSplit(std::string(text), '\n', absl::SkipWhitespace()))) {
      config.names.emplace(absl::StrCat(config.names.size()),
                           Trim(line).substr(0, kMaxLabelBytes + 1));
    }
  } else {
    try {
      ParseYaml(YAML::Load(std::string(text)), config);
    } catch (const YAML::Exception& error) {
      errors.Add(path, error.mark.line + 1, "cannot read the YAML: " + error.msg);
    }
  }
  return config;
}

void NameClasses(const YoloConfig& config, LabelFile& file) {
  if (config.names.empty()) return;
  for (Shape& shape : file.records.front().shapes) {
    if (const auto name = config.names.find(shape.label);
        name != config.names.end() && !name->second.empty()) {
      shape.label = name->second;
    } else {
      file.Error(shape.line, absl::StrCat("class ", shape.label, " is not among the ",
                                          config.names.size(), " in ", config.path.native()));
    }
  }
}

}  // namespace cascade
