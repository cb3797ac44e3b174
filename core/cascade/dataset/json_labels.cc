// labelme's JSON and COCO.

#include <algorithm>
#include <cmath>
#include <istream>
#include <map>
#include <streambuf>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <nlohmann/json.hpp>

#include "cascade/dataset/labels.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

using Json = nlohmann::json;

constexpr char kLineKey[] = "\n";

// Builds the document as the library does, and notes in each object the line on which it starts.
class LocatingParser : public nlohmann::detail::json_sax_dom_parser<Json>, std::streambuf {
 public:
  // Null after an error.
  static Json Parse(std::string_view text, LabelFile& file) {
    Json root;
    LocatingParser parser(root, text, file);
    std::istream stream(&parser);
    if (!Json::sax_parse(stream, &parser)) root = nullptr;
    return root;
  }

  bool start_object(size_t size) {
    std::string name = kLineKey;
    return Descend() && json_sax_dom_parser::start_object(size) && key(name) &&
           number_integer(Line());
  }
  bool start_array(size_t size) { return Descend() && json_sax_dom_parser::start_array(size); }
  bool end_object() { return --depth_, json_sax_dom_parser::end_object(); }
  bool end_array() { return --depth_, json_sax_dom_parser::end_array(); }

  bool parse_error(size_t, const std::string&, const Json::exception& error) {
    const std::string_view what = error.what();
    const std::string_view cause = what.substr(what.find(": ") + 1, 200);
    file_.Error(Line(), "the JSON is damaged or cut off: " + std::string(Trim(cause)));
    return false;
  }

 private:
  LocatingParser(Json& root, std::string_view text, LabelFile& file)
      : json_sax_dom_parser(root), lines_(text), file_(file) {
    char* start = const_cast<char*>(text.data());
    setg(start, start, start + text.size());
  }

  int Line() { return lines_.LineAt(gptr() - eback()); }

  bool Descend() {
    if (++depth_ <= 64) return true;
    file_.Error(Line(), "the JSON is nested more than 64 deep");
    return false;
  }

  LineCounter lines_;
  LabelFile& file_;
  int depth_ = 0;
};

// Null if there is none.
const Json& Field(const Json& object, const char* name) {
  static const Json kNull;
  const auto found = object.find(name);
  return found == object.end() ? kNull : *found;
}

// A string or number as text; empty for anything else.
std::string Text(const Json& value) {
  if (value.is_string()) return std::string(Trim(value.get_ref<const std::string&>()));
  return value.is_number() ? value.dump() : "";
}

std::optional<double> Number(const Json& value) {
  return value.is_number() ? value.get<double>() : ParseNumber(Text(value));
}

bool IsSet(const Json& flag) { return flag.is_boolean() ? flag.get<bool>() : Number(flag) > 0; }

int Line(const Json& object) {
  const double line = Number(Field(object, kLineKey)).value_or(0);
  return static_cast<int>(std::clamp(line, 0.0, 1e9));
}

// Appends the points of [x, y, x, y, ...]; false if it is anything else.
bool ReadPoints(const Json& numbers, std::vector<Vertex>& points) {
  if (!numbers.is_array() || numbers.size() % 2 != 0) return false;
  for (size_t i = 0; i < numbers.size(); i += 2) {
    const auto x = Number(numbers[i]), y = Number(numbers[i + 1]);
    if (!x || !y) return false;
    points.push_back({*x, *y});
  }
  return true;
}

// The same for an array of such arrays.
bool ReadNestedPoints(const Json& lists, std::vector<Vertex>& points) {
  return lists.is_array() && std::all_of(lists.begin(), lists.end(), [&](const Json& list) {
           return ReadPoints(list, points);
         });
}

std::optional<Shape> ReadLabelmeShape(const Json& entry, LabelFile& file) {
  Shape shape{.line = Line(entry), .label = Text(Field(entry, "label"))};
  if (shape.label.empty() || !ReadNestedPoints(Field(entry, "points"), shape.points)) {
    file.Error(shape.line, R"(a shape needs a "label" and "points" as [[x, y], ...])");
    return {};
  }
  for (const char* flag : {"difficult", "occluded", "cropped", "ignore"}) {
    shape.ignored |= IsSet(Field(Field(entry, "flags"), flag));
  }
  if (shape.label == "__ignore__") {
    shape.label.clear();
    shape.ignored = true;
  }
  const std::string type = absl::AsciiStrToLower(Text(Field(entry, "shape_type")));
  shape.is_outline = type == "polygon" || type.empty();
  if (type == "circle" && shape.points.size() == 2) {
    const auto [x, y] = shape.points[0];
    const double radius = std::hypot(shape.points[1].x - x, shape.points[1].y - y);
    shape.points = {{x - radius, y - radius}, {x + radius, y + radius}};
  } else if (type == "line" || type == "linestrip" || type == "point" || type == "points") {
    shape.points.clear();  // They enclose nothing.
  } else if (!shape.is_outline && !type.ends_with("rectangle") && type != "mask" &&
             type != "rotation") {
    file.Error(shape.line, "cannot read a shape of type " + Quoted(type));
  }
  return shape;
}

void ReadLabelme(const Json& root, LabelFile& file) {
  file.format = LabelFormat::kLabelmeJson;
  Record record{.line = Line(root), .names = {Text(Field(root, "imagePath")), file.path.stem()}};
  record.size = DeclaredSize(Number(Field(root, "imageWidth")), Number(Field(root, "imageHeight")));
  record.embedded = !Text(Field(root, "imageData")).empty();
  // Shapes with one label and group are the visible pieces of one object.
  std::map<std::pair<std::string, std::string>, size_t> groups;
  for (const Json& entry : Field(root, "shapes")) {
    std::optional<Shape> shape = ReadLabelmeShape(entry, file);
    if (!shape) continue;
    if (const std::string group = Text(Field(entry, "group_id")); !group.empty()) {
      const auto [found, first] = groups.try_emplace({shape->label, group}, record.shapes.size());
      if (!first) {
        Shape& whole = record.shapes[found->second];
        whole.points.insert(whole.points.end(), shape->points.begin(), shape->points.end());
        whole.is_outline = false;
        whole.ignored |= shape->ignored;
        continue;
      }
    }
    record.shapes.push_back(*std::move(shape));
  }
  file.records.push_back(std::move(record));
}

bool ReadCocoPoints(const Json& annotation, Shape& shape) {
  const Json& box = Field(annotation, "bbox");
  if (box.empty()) {
    const Json& polygons = Field(annotation, "segmentation");
    shape.is_outline = polygons.size() == 1;
    return !polygons.empty() && ReadNestedPoints(polygons, shape.points);
  }
  if (box.size() != 4 || !ReadPoints(box, shape.points)) return false;
  shape.points[1].x += shape.points[0].x;
  shape.points[1].y += shape.points[0].y;
  return true;
}

void ReadCoco(const Json& root, LabelFile& file) {
  file.format = LabelFormat::kCoco;
  std::map<std::string, std::string> labels;
  for (const Json& category : Field(root, "categories")) {
    labels[Text(Field(category, "id"))] =
        Text(Field(category, "name")).substr(0, kMaxLabelBytes + 1);
  }
  std::map<std::string, size_t> records;
  for (const Json& image : Field(root, "images")) {
    const std::string id = Text(Field(image, "id"));
    if (!records.try_emplace(id, file.records.size()).second) {
      file.Error(Line(image), "two images have the id " + Quoted(id));
    }
    file.records.push_back(
        {.line = Line(image),
         .names = {Text(Field(image, "file_name"))},
         .size = DeclaredSize(Number(Field(image, "width")), Number(Field(image, "height")))});
  }
  for (const Json& annotation : Field(root, "annotations")) {
    Shape shape{.line = Line(annotation)};
    // The whole file is often one line.
    const auto report = [&](const std::string& what) {
      const std::string id = Text(Field(annotation, "id"));
      file.Error(shape.line, (id.empty() ? "an annotation" : "annotation " + Quoted(id)) + what);
    };
    const std::string image = Text(Field(annotation, "image_id"));
    const std::string category = Text(Field(annotation, "category_id"));
    if (!records.contains(image)) {
      report(" has the image_id " + Quoted(image) + ", which no image has");
    } else if (!labels.contains(category) || labels[category].empty()) {
      report(" has the category_id " + Quoted(category) + ", which no named category has");
    } else if (!ReadCocoPoints(annotation, shape)) {
      report(R"( needs a "bbox" as [x, y, width, height])");
    } else {
      shape.label = labels[category];
      shape.ignored = IsSet(Field(annotation, "iscrowd")) || IsSet(Field(annotation, "ignore"));
      file.records[records[image]].shapes.push_back(std::move(shape));
    }
  }
}

}  // namespace

void ParseJsonLabels(std::string_view text, LabelFile& file) {
  const Json root = LocatingParser::Parse(text, file);
  const auto has = [&](const char* name) { return Field(root, name).is_array(); };
  if (has("shapes")) {
    ReadLabelme(root, file);
  } else if (has("images") && has("annotations") && has("categories")) {
    ReadCoco(root, file);
  }
}

absl::StatusOr<std::string> ExtractEmbeddedImage(std::string_view text) {
  LabelFile unused;
  std::string bytes;
  if (!absl::Base64Unescape(Text(Field(LocatingParser::Parse(text, unused), "imageData")),
                            &bytes)) {
    return absl::InvalidArgumentError("its imageData is not Base64");
  }
  return bytes;
}

}  // namespace cascade
