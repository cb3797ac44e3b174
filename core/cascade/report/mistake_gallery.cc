#include <algorithm>
#include <filesystem>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/image/decode.h"
#include "cascade/image/draw.h"
#include "cascade/report/html.h"
#include "cascade/report/pictures.h"
#include "cascade/report/sections.h"

namespace cascade::html {
namespace {

constexpr Size kPicture{360, 270};
constexpr Colour kMiss{255, 190, 40};
constexpr Colour kFalseAlarm{255, 70, 70};
constexpr Colour kLabelled{60, 230, 90};
constexpr Colour kIgnored{190, 195, 205};

// The box and half as much again, in the picture's shape as far as the photo allows.
Box Surroundings(const Box& box, Size photo) {
  const double scale =
      1.6 * std::max(1.0 * box.width / kPicture.width, 1.0 * box.height / kPicture.height);
  const int width = std::clamp(static_cast<int>(scale * kPicture.width), 1, photo.width);
  const int height = std::clamp(static_cast<int>(scale * kPicture.height), 1, photo.height);
  return {std::clamp(box.x + (box.width - width) / 2, 0, photo.width - width),
          std::clamp(box.y + (box.height - height) / 2, 0, photo.height - height), width, height};
}

absl::StatusOr<std::string> Picture(const Mistake& mistake, bool miss, const Item& item,
                                    const ItemReader& read) {
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes, read(mistake.item));
  CASCADE_ASSIGN_OR_RETURN(const Image photo, DecodeImage(bytes, PixelFormat::kRgb));
  const Box region = Surroundings(mistake.box, photo.size());
  Image picture = CutOut(photo, region, Fitted(region.size(), kPicture));
  std::vector<LabelledBox> boxes = {{.box = BoxInCutOut(mistake.box, region, picture.size()),
                                     .colour = miss ? kMiss : kFalseAlarm}};
  for (const Object& object : item.objects) {
    if (object.box == mistake.box || Intersection(object.box, region).empty()) continue;
    boxes.push_back({.box = BoxInCutOut(object.box, region, picture.size()),
                     .colour = object.ignored ? kIgnored : kLabelled});
  }
  DrawBoxes(boxes, picture);
  CASCADE_ASSIGN_OR_RETURN(const std::string url, DataUrl(picture, Coding::kPhoto));

  const Box& box = mistake.box;
  const std::string title =
      mistake.score ? absl::StrFormat("%s %.3g", miss ? "Scores only" : "Scores", *mistake.score)
                    : "Not found at any score";
  return Figure(absl::StrFormat("<img src='%s' alt='%s' title='%s: %dx%d at %d,%d'>", url,
                                miss ? "A missed object" : "A false alarm", Escaped(item.name),
                                box.width, box.height, box.x, box.y),
                title, Escaped(std::filesystem::path(item.name).filename().native()));
}

}  // namespace

absl::StatusOr<std::string> MistakeGallery(std::span<const Mistake> mistakes, bool misses,
                                           const Dataset& dataset, const ItemReader& read) {
  if (std::ranges::any_of(mistakes,
                          [&](const Mistake& m) { return m.item >= dataset.items.size(); })) {
    return absl::InvalidArgumentError("the evaluation is of another dataset");
  }
  std::vector<absl::StatusOr<std::string>> pictures(mistakes.size());
  ParallelFor(mistakes.size(), [&](size_t i) {
    pictures[i] = Picture(mistakes[i], misses, dataset.items[mistakes[i].item], read);
  });
  std::string gallery = "<div class='gallery large'>\n";
  for (const absl::StatusOr<std::string>& picture : pictures) {
    CASCADE_RETURN_IF_ERROR(picture.status());
    gallery += *picture;
  }
  return gallery + "</div>\n";
}

}  // namespace cascade::html
