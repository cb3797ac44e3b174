// Pascal VOC, LabelMe and dlib's imglab.

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <pugixml.hpp>

#include "cascade/dataset/labels.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

std::string Text(pugi::xml_node parent, const char* child) {
  return std::string(Trim(parent.child_value(child)));
}

bool IsYes(std::string_view text) {
  const std::string word = absl::AsciiStrToLower(std::string(Trim(text)));
  return word == "1" || word == "yes" || word == "true";
}

// LabelMe's users say that an object is not whole with a word in its name or attributes.
bool MeansPartial(absl::string_view word) {
  const std::string lower = absl::AsciiStrToLower(word);
  return lower == "occluded" || lower == "crop" || lower == "cropped";
}

std::vector<absl::string_view> Words(const std::string& text) {
  return absl::StrSplit(text, absl::ByAnyChar(" ,\t\n"), absl::SkipEmpty());
}

class XmlReader {
 public:
  XmlReader(std::string_view text, LabelFile& file) : lines_(text), file_(file) {}

  // VOC and LabelMe share their root, and differ in how they give sizes and shapes.
  void ReadAnnotation(pugi::xml_node root) {
    const bool labelme = root.child("imagesize") || root.find_child([](pugi::xml_node object) {
      return !object.child("bndbox") && (object.child("polygon") || object.child("segm"));
    });
    file_.format = labelme ? LabelFormat::kLabelMe : LabelFormat::kVoc;
    Record record{.line = Line(root.child("filename") ? root.child("filename") : root)};
    record.names = ImageNames(root);
    const pugi::xml_node size = root.child(labelme ? "imagesize" : "size");
    record.size = DeclaredSize(ParseNumber(Text(size, labelme ? "ncols" : "width")),
                               ParseNumber(Text(size, labelme ? "nrows" : "height")));
    for (const pugi::xml_node object : root.children("object")) {
      if (IsYes(object.child_value("deleted"))) continue;
      Shape shape{.line = Line(object), .label = Text(object, "name")};
      shape.ignored = IsYes(object.child_value("difficult"));
      if (labelme) ReadLabelMeFlags(object, shape);
      if (shape.label.empty()) {
        file_.Error(shape.line, "the object has no <name>");
      } else if (ReadPoints(object, shape)) {
        record.shapes.push_back(std::move(shape));
      }
    }
    file_.records.push_back(std::move(record));
  }

  void ReadImglab(pugi::xml_node images) {
    file_.format = LabelFormat::kDlib;
    const bool has_labels = images.find_child([](pugi::xml_node image) {
      return image.find_child([](pugi::xml_node box) { return !Text(box, "label").empty(); });
    });
    for (const pugi::xml_node image : images.children("image")) {
      Record record{.line = Line(image), .names = {image.attribute("file").value()}};
      for (const pugi::xml_node box : image.children("box")) {
        Shape shape{.line = Line(box), .label = Text(box, "label")};
        shape.ignored = IsYes(box.attribute("ignore").value());
        if (has_labels && shape.label.empty() && !shape.ignored) shape.label = "unlabelled";
        const auto number = [&](const char* name) {
          return file_.Number(shape.line, name, box.attribute(name).value());
        };
        const auto left = number("left"), top = number("top");
        const auto width = number("width"), height = number("height");
        if (!left || !top || !width || !height) continue;
        shape.points = {{*left, *top}, {*left + *width, *top + *height}};
        record.shapes.push_back(std::move(shape));
      }
      file_.records.push_back(std::move(record));
    }
  }

 private:
  int Line(pugi::xml_node node) { return lines_.LineAt(node.offset_debug()); }

  // Files get renamed and copied in pairs while <filename> stays, so the file's own name is first.
  std::vector<std::string> ImageNames(pugi::xml_node root) const {
    const std::string filename = Text(root, "filename");
    std::vector<std::string> names;
    if (std::filesystem::path(filename).stem() != file_.path.stem()) {
      names.push_back(file_.path.stem());
    }
    if (!filename.empty()) {
      names.push_back(filename);
      if (const std::string folder = Text(root, "folder"); !folder.empty()) {
        names.push_back(absl::StrCat(folder, "/", filename));
      }
    }
    if (std::string path = Text(root, "path"); !path.empty()) names.push_back(std::move(path));
    return names;
  }

  static void ReadLabelMeFlags(pugi::xml_node object, Shape& shape) {
    shape.ignored |= IsYes(object.child_value("occluded")) ||
                     std::ranges::any_of(Words(Text(object, "attributes")), MeansPartial);
    std::vector<absl::string_view> words = Words(shape.label);
    // A farmer's "crop" is a label of its own.
    if (std::erase_if(words, MeansPartial) == 0 || words.empty()) return;
    shape.label = absl::StrJoin(words, " ");
    shape.ignored = true;
  }

  bool ReadPoint(pugi::xml_node parent, const char* x_name, const char* y_name, Shape& shape) {
    const auto number = [&](const char* name) {
      const pugi::xml_node child = parent.child(name);
      return file_.Number(Line(child ? child : parent), name, child.child_value());
    };
    const auto x = number(x_name), y = number(y_name);
    if (x && y) shape.points.push_back({*x, *y});
    return x && y;
  }

  bool ReadPoints(pugi::xml_node object, Shape& shape) {
    pugi::xml_node box = object.child("bndbox");
    if (const pugi::xml_node polygon = object.child("polygon"); polygon && !box) {
      shape.is_outline = true;
      for (const pugi::xml_node point : polygon.children("pt")) {
        if (!ReadPoint(point, "x", "y", shape)) return false;
      }
      return true;
    }
    if (!box) box = object.child("segm").child("box");  // A mask comes with its bounds.
    if (!box) {
      file_.Error(shape.line, "the object has no <bndbox> or <polygon>");
      return false;
    }
    return ReadPoint(box, "xmin", "ymin", shape) && ReadPoint(box, "xmax", "ymax", shape);
  }

  LineCounter lines_;
  LabelFile& file_;
};

}  // namespace

void ParseXmlLabels(std::string_view text, LabelFile& file) {
  pugi::xml_document document;
  // imglab declares ISO-8859-1 whatever it writes.
  const bool imglab = text.find("<dataset>") != std::string_view::npos;
  const pugi::xml_parse_result parsed =
      document.load_buffer(text.data(), text.size(), pugi::parse_default,
                           imglab ? pugi::encoding_utf8 : pugi::encoding_auto);
  if (!parsed) {
    return file.Error(LineCounter(text).LineAt(parsed.offset),
                      absl::StrCat("the XML is damaged or cut off: ", parsed.description()));
  }
  XmlReader reader(text, file);
  if (const pugi::xml_node root = document.child("annotation")) {
    reader.ReadAnnotation(root);
  } else if (const pugi::xml_node images = document.child("dataset").child("images")) {
    reader.ReadImglab(images);
  }
}

}  // namespace cascade
