#include <algorithm>
#include <filesystem>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/image/decode.h"
#include "cascade/report/html.h"
#include "cascade/report/pictures.h"
#include "cascade/report/sections.h"

namespace cascade::html {
namespace {

constexpr Size kPicture{360, 270};
constexpr char kMiss[] = "#ffd23f";
constexpr char kFalseAlarm[] = "#ff4d4d";
constexpr char kLabelled[] = "#35e58a";
constexpr char kIgnored[] = "#c8cdd7";

// With a dark rim, so that it shows on any ground.
std::string Frame(const Box& box, const char* colour) {
  return Rect(box, "stroke='#000' stroke-width='5' opacity='.7'") +
         Rect(box, absl::StrCat("stroke='", colour, "' stroke-width='2.5'"));
}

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
  CASCADE_ASSIGN_OR_RETURN(
      const std::string url,
      DataUrl(CutOut(photo, region, Fitted(region.size(), kPicture)), Coding::kPhoto));
  std::string frames;
  for (const Object& object : item.objects) {
    const Box part = Intersection(object.box, region);
    if (!part.empty()) frames += Frame(part, object.ignored ? kIgnored : kLabelled);
  }
  frames += Frame(mistake.box, miss ? kMiss : kFalseAlarm);

  const Box& box = mistake.box;
  const std::string title =
      mistake.score ? absl::StrFormat("%s %.3g", miss ? "Scores only" : "Scores", *mistake.score)
                    : "No box matches";
  const std::string picture = absl::StrFormat(
      "<svg viewBox='%d %d %d %d' role='img'><title>%s: %d×%d at %d,%d</title>%s%s</svg>", region.x,
      region.y, region.width, region.height, Escaped(item.name), box.width, box.height, box.x,
      box.y, Bitmap(region, url), frames);
  return Figure(picture, title, Escaped(std::filesystem::path(item.name).filename().native()));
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
  std::string gallery = "<div class='gallery large mistakes'>\n";
  for (const absl::StatusOr<std::string>& picture : pictures) {
    CASCADE_RETURN_IF_ERROR(picture.status());
    gallery += *picture;
  }
  return gallery + "</div>\n";
}

}  // namespace cascade::html
