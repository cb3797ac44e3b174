#include "cascade/dataset/objects.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <utility>

#include <absl/strings/str_format.h>

#include "cascade/dataset/text.h"
#include "cascade/image/orientation.h"

namespace cascade {
namespace {

// How the points of one record map to the upright image.
struct Mapping {
  Size upright;
  bool fractions = false;
  Turn turn;

  Vertex operator()(Vertex point) const {
    if (fractions) point = {point.x * upright.width, point.y * upright.height};
    if (turn.transpose) std::swap(point.x, point.y);
    if (turn.mirror_x) point.x = upright.width - point.x;
    if (turn.mirror_y) point.y = upright.height - point.y;
    return point;
  }
};

std::optional<Mapping> ChooseMapping(const Entry& entry, const Mention& mention,
                                     const ImageHeader& image, Findings& findings) {
  const Record& record = mention.record;
  Mapping mapping{UprightSize(image.size, image.orientation), record.fractions};
  if (record.size.empty() || record.size == mapping.upright || record.shapes.empty())
    return mapping;
  if (record.size == image.size) {
    findings.warnings.Add(
        mention.labels, record.line,
        "the labels ignore the photo's EXIF orientation, and were turned with it");
    mapping.turn = TurnOf(image.orientation);
    return mapping;
  }
  findings.errors.Add(
      mention.labels, record.line,
      absl::StrFormat("the labels are for an image of %dx%d, but %s is %dx%d; was it resized or "
                      "turned after labelling?",
                      record.size.width, record.size.height, entry.path.native(),
                      mapping.upright.width, mapping.upright.height));
  return {};
}

std::optional<Object> PlaceShape(const Shape& shape, const Mapping& mapping, bool keep_overhang,
                                 const std::filesystem::path& labels, Findings& findings) {
  if (shape.label.size() > kMaxLabelBytes || Printable(shape.label) != shape.label) {
    findings.errors.Add(labels, shape.line,
                        "the label " + Quoted(shape.label) + " is not a short line of UTF-8 text");
    return {};
  }
  Object object{.label = shape.label, .ignored = shape.ignored};
  const auto [width, height] = mapping.upright;
  Vertex low{HUGE_VAL, HUGE_VAL};
  Vertex high{-HUGE_VAL, -HUGE_VAL};
  for (const Vertex& written : shape.points) {
    const auto [x, y] = mapping(written);
    low = {std::min(low.x, std::round(x)), std::min(low.y, std::round(y))};
    high = {std::max(high.x, std::round(x)), std::max(high.y, std::round(y))};
    if (!shape.is_outline) continue;
    object.outline.push_back({static_cast<float>(std::clamp<double>(x, 0, width)),
                              static_cast<float>(std::clamp<double>(y, 0, height))});
  }
  if (low.x >= high.x || low.y >= high.y) {
    findings.warnings.Add(labels, shape.line, "left out a shape that has no area");
    return {};
  }
  if (low.x >= width || low.y >= height || high.x <= 0 || high.y <= 0) {
    findings.errors.Add(
        labels, shape.line,
        absl::StrFormat("the box from (%g, %g) to (%g, %g) lies outside its image of %dx%d", low.x,
                        low.y, high.x, high.y, width, height));
    return {};
  }
  Box& box = object.box;
  const double beyond = keep_overhang ? 1 : 0;
  box.x = static_cast<int>(std::max(low.x, -beyond * width));
  box.y = static_cast<int>(std::max(low.y, -beyond * height));
  box.width = static_cast<int>(std::min(high.x, (1 + beyond) * width)) - box.x;
  box.height = static_cast<int>(std::min(high.y, (1 + beyond) * height)) - box.y;
  if (object.outline.size() < 3) object.outline.clear();
  return object;
}

}  // namespace

std::vector<Object> PlaceObjects(const Entry& entry, const ImageHeader& image, Findings& findings,
                                 bool keep_overhang) {
  std::vector<Object> objects;
  std::set<std::pair<Box, std::string>> seen;
  for (const Mention& mention : entry.mentions) {
    const std::optional<Mapping> mapping = ChooseMapping(entry, mention, image, findings);
    if (!mapping) continue;
    for (const Shape& shape : mention.record.shapes) {
      std::optional<Object> object =
          PlaceShape(shape, *mapping, keep_overhang, mention.labels, findings);
      if (!object) continue;
      object->ignored |= mention.role == Role::kNegatives;
      if (seen.emplace(object->box, object->label).second) {
        objects.push_back(*std::move(object));
      } else if (mention.role != Role::kNegatives) {
        findings.warnings.Add(mention.labels, shape.line, "left out a box that is given twice");
      }
    }
  }
  return objects;
}

}  // namespace cascade
