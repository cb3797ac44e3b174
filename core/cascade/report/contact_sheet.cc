#include "cascade/report/contact_sheet.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iterator>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <opencv2/imgproc.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/dataset/text.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/image/draw.h"
#include "cascade/image/mat.h"
#include "cascade/report/pictures.h"

namespace cascade {
namespace {

constexpr int kSheetWidth = 1600;
constexpr int kGap = 6;
constexpr int kPhotoHeight = 190;
constexpr int kNameHeight = 16;
constexpr int kExampleHeight = 56;
constexpr size_t kMaxPhotos = 30;
constexpr size_t kMaxBackgrounds = 6;
constexpr size_t kMaxExamples = 150;
constexpr uint8_t kGround = 28;

// What one item adds to the sheet.
struct Tiles {
  cv::Mat photo;
  std::vector<cv::Mat> examples;
};

template <class T>
std::vector<T> Spread(std::vector<T> all, size_t count) {
  if (all.size() <= count) return all;
  std::vector<T> some(count);
  for (size_t i = 0; i < count; ++i) some[i] = std::move(all[i * all.size() / count]);
  return some;
}

// In RGB. Only a very wide image is squeezed.
cv::Mat Thumbnail(ImageView image, int height) {
  const double width = std::clamp(1.0 * height * image.width / image.height, 1.0, 5.0 * height);
  cv::Mat thumbnail;
  cv::resize(AsMat(image), thumbnail, {static_cast<int>(std::lround(width)), height}, 0, 0,
             height < image.height ? cv::INTER_AREA : cv::INTER_LINEAR);
  if (image.format == PixelFormat::kGrey) cv::cvtColor(thumbnail, thumbnail, cv::COLOR_GRAY2RGB);
  return thumbnail;
}

cv::Mat PhotoTile(const Item& item, ImageView photo) {
  const cv::Mat thumbnail = Thumbnail(photo, kPhotoHeight);
  Image canvas({thumbnail.cols, thumbnail.rows}, PixelFormat::kRgb);
  thumbnail.copyTo(AsMat(canvas));
  std::vector<LabelledBox> boxes;
  boxes.reserve(item.objects.size());
  for (const Object& object : item.objects) {
    boxes.push_back(
        {.box = BoxInCutOut(object.box, {0, 0, photo.width, photo.height}, canvas.size()),
         .colour = PaletteColour(object.ignored ? 1 : 0)});
  }
  DrawBoxes(boxes, canvas);
  cv::Mat tile;
  cv::copyMakeBorder(AsMat(canvas), tile, 0, kNameHeight, 0, 0, cv::BORDER_CONSTANT,
                     cv::Scalar::all(kGround));
  cv::putText(tile, std::filesystem::path(item.name).filename(), {0, tile.rows - 4},
              cv::FONT_HERSHEY_SIMPLEX, 0.38, cv::Scalar::all(210), 1, cv::LINE_AA);
  return tile;
}

absl::StatusOr<Tiles> MakeTiles(const Item& item, const ItemFacts& facts) {
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes, ReadItemFile(item));
  Tiles tiles;
  if (item.kind == ItemKind::kVec) {
    CASCADE_ASSIGN_OR_RETURN(std::vector<Image> samples, ReadVec(bytes, facts.size));
    for (const Image& sample : Spread(std::move(samples), kMaxExamples)) {
      tiles.examples.push_back(Thumbnail(sample, kExampleHeight));
    }
    return tiles;
  }
  const absl::StatusOr<Image> image = DecodeImage(bytes, PixelFormat::kRgb);
  if (!image.ok() || image->size() != facts.size) {
    return absl::InvalidArgumentError(
        absl::StrCat(Printable(item.name), ": ",
                     image.ok() ? "the file has changed" : image.status().message()));
  }
  if (item.kind == ItemKind::kCrop) return Tiles{.examples = {Thumbnail(*image, kExampleHeight)}};
  tiles.photo = PhotoTile(item, *image);
  for (const Object& object : Spread(item.objects, kMaxExamples)) {
    if (object.ignored) continue;
    tiles.examples.push_back(Thumbnail(image->view().Crop(object.box), kExampleHeight));
  }
  return tiles;
}

std::vector<size_t> ChooseItems(const std::vector<Item>& items) {
  std::vector<size_t> photos, backgrounds, examples;
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].kind != ItemKind::kPhoto) {
      examples.push_back(i);
    } else {
      (items[i].objects.empty() ? backgrounds : photos).push_back(i);
    }
  }
  std::vector<size_t> chosen = Spread(photos, kMaxPhotos);
  const bool only_backgrounds = photos.empty() && examples.empty();
  std::ranges::copy(Spread(backgrounds, only_backgrounds ? kMaxPhotos : kMaxBackgrounds),
                    std::back_inserter(chosen));
  std::ranges::copy(Spread(examples, kMaxExamples), std::back_inserter(chosen));
  return chosen;
}

// Sets the tiles like words on a page; a change of height starts a new row.
Image LayOut(const std::vector<cv::Mat>& tiles) {
  std::vector<cv::Rect> places;
  cv::Rect all(0, 0, 1, 1);
  for (const cv::Mat& tile : tiles) {
    const cv::Rect last = places.empty() ? cv::Rect() : places.back();
    const bool fits = tile.rows == last.height && last.br().x + tile.cols + 2 * kGap <= kSheetWidth;
    places.emplace_back(
        fits ? cv::Point(last.br().x + kGap, last.y) : cv::Point(kGap, last.br().y + kGap),
        tile.size());
    all |= places.back();
  }
  Image sheet({all.width + kGap, all.height + kGap}, PixelFormat::kRgb);
  cv::Mat canvas = AsMat(sheet);
  canvas = cv::Scalar::all(kGround);
  for (size_t i = 0; i < tiles.size(); ++i) tiles[i].copyTo(canvas(places[i]));
  return sheet;
}

}  // namespace

absl::StatusOr<Image> DrawContactSheet(const LoadedDataset& loaded) {
  const std::vector<size_t> chosen = ChooseItems(loaded.dataset.items);
  std::vector<absl::StatusOr<Tiles>> made(chosen.size());
  ParallelFor(chosen.size(), [&](size_t i) {
    made[i] = MakeTiles(loaded.dataset.items[chosen[i]], loaded.facts[chosen[i]]);
  });
  std::vector<cv::Mat> tiles;
  std::vector<cv::Mat> examples;
  for (const absl::StatusOr<Tiles>& some : made) {
    CASCADE_RETURN_IF_ERROR(some.status());
    if (!some->photo.empty()) tiles.push_back(some->photo);
    std::ranges::copy(some->examples, std::back_inserter(examples));
  }
  std::ranges::copy(Spread(examples, kMaxExamples), std::back_inserter(tiles));
  return LayOut(tiles);
}

}  // namespace cascade
