#include "cascadectl/sample_making.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/base/try_each.h"
#include "cascade/boost/random.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/train/samples.h"
#include "cascadectl/output.h"
#include "cascadectl/save.h"
#include "cascadectl/upload_display.h"

namespace cascade::cli {
namespace {

absl::StatusOr<Image> ReadGrey(const Item& item) {
  absl::StatusOr<std::string> bytes = ReadItemFile(item);
  absl::StatusOr<Image> image = bytes.ok() ? DecodeImage(*bytes) : bytes.status();
  if (!image.ok()) return AboutFile(item.name, image.status());
  return image;
}

// Calls `use` with the index and the pixels of each of `items`, in parallel.
absl::Status ForEachImage(std::span<const Item> items,
                          const std::function<absl::Status(size_t, Image&)>& use) {
  return TryEach(items.size(), [&](size_t i) {
    absl::StatusOr<Image> image = ReadGrey(items[i]);
    return image.ok() ? use(i, *image) : image.status();
  });
}

// As many as the samples need, in a seeded order.
absl::StatusOr<std::vector<Item>> ChooseBackgrounds(const SampleOptions& options) {
  CASCADE_ASSIGN_OR_RETURN(LoadedDataset loaded, LoadAndWarn({.negatives = {options.backgrounds}}));
  std::vector<Item> chosen;
  for (const size_t i :
       Random({static_cast<uint64_t>(options.seed)}).Permutation(loaded.facts.size())) {
    const Size size = loaded.facts[i].size;
    const bool fits = size.width >= options.window.width && size.height >= options.window.height;
    if (fits && std::ssize(chosen) < options.count) chosen.push_back(loaded.dataset.items[i]);
  }
  if (!chosen.empty()) return chosen;
  return AboutFile(options.backgrounds,
                   absl::InvalidArgumentError("no background is as large as -w and -h"));
}

Image Flat(Size size, int grey) {
  Image image(size);
  std::fill_n(image.row(0), size.area(), grey);
  return image;
}

}  // namespace

absl::StatusOr<std::vector<Image>> LoadVec(const std::filesystem::path& path, Size window) {
  const absl::StatusOr<std::string> bytes = ReadFile(path);
  auto samples = bytes.ok() ? ReadVec(*bytes, window) : bytes.status();
  if (!samples.ok()) return AboutFile(path, samples.status());
  return samples;
}

absl::StatusOr<std::vector<Image>> CutSamples(const SampleOptions& options) {
  CASCADE_ASSIGN_OR_RETURN(LoadedDataset loaded, LoadAndWarn({.data = {options.info}}));
  std::vector<Item> photos;
  std::vector<size_t> firsts = {0};
  size_t objects = 0;
  for (Item& item : loaded.dataset.items) {
    std::erase_if(item.objects, [](const Object& object) { return object.ignored; });
    objects += item.objects.size();
    item.objects.resize(std::min(item.objects.size(), options.count - firsts.back()));
    if (item.objects.empty()) continue;
    firsts.push_back(firsts.back() + item.objects.size());
    photos.push_back(std::move(item));
  }
  if (objects == 0) return AboutFile(options.info, absl::InvalidArgumentError("it has no objects"));
  if (objects > firsts.back()) {
    Note(absl::StrFormat("warning: -num takes only %d of the %d objects", options.count, objects));
  }

  std::vector<Image> samples(firsts.back());
  CASCADE_RETURN_IF_ERROR(ForEachImage(photos, [&](size_t i, Image& photo) {
    size_t next = firsts[i];
    for (const Object& object : photos[i].objects) {
      samples[next++] = CutSample(photo, object.box, options.window);
    }
    return absl::OkStatus();
  }));
  return samples;
}

absl::StatusOr<std::vector<Image>> DistortSamples(const SampleOptions& options) {
  CASCADE_ASSIGN_OR_RETURN(const Image picture, ReadGrey({options.picture}));
  const auto seed = [&](size_t sample, uint64_t use) {
    return Random({static_cast<uint64_t>(options.seed), sample, use}).Next();
  };
  std::vector<Image> samples(options.count);
  if (options.backgrounds.empty()) {
    for (Image& sample : samples)
      sample = Flat(options.window, *options.distortion.transparent_grey);
  } else {
    CASCADE_ASSIGN_OR_RETURN(const std::vector<Item> photos, ChooseBackgrounds(options));
    CASCADE_RETURN_IF_ERROR(ForEachImage(photos, [&](size_t first, Image& photo) {
      for (size_t i = first; i < samples.size(); i += photos.size()) {
        samples[i] = RandomPatch(photo, options.window, seed(i, 0));
      }
      return absl::OkStatus();
    }));
  }
  const Distorter distorter(picture, options.distortion);
  ParallelFor(samples.size(), [&](size_t i) {
    distorter.Paint(samples[i], {0, 0, options.window.width, options.window.height}, seed(i, 1));
  });
  return samples;
}

absl::StatusOr<size_t> WriteScenes(const SampleOptions& options) {
  CASCADE_ASSIGN_OR_RETURN(const Image picture, ReadGrey({options.picture}));
  CASCADE_ASSIGN_OR_RETURN(const std::vector<Item> photos, ChooseBackgrounds(options));
  const Distorter distorter(picture, options.distortion);
  const std::filesystem::path folder = options.info.parent_path();

  std::vector<std::string> lines(photos.size());
  CASCADE_RETURN_IF_ERROR(ForEachImage(photos, [&](size_t i, Image& scene) -> absl::Status {
    Random random({static_cast<uint64_t>(options.seed), i});
    const Size window = options.window;
    const double fits =
        std::min(1.0 * scene.width() / window.width, 1.0 * scene.height() / window.height);
    const double largest = options.max_scale < 0 ? 0.7 * fits : std::min(options.max_scale, fits);
    const double scale = 1 + random.Uniform() * std::max(largest - 1, 0.0);
    Box box = {0, 0, static_cast<int>(scale * window.width),
               static_cast<int>(scale * window.height)};
    box.x = static_cast<int>(random.Below(scene.width() - box.width + 1));
    box.y = static_cast<int>(random.Below(scene.height() - box.height + 1));
    distorter.Paint(scene, box, random.Next());

    const std::string name =
        absl::StrFormat("%04d_%04d_%04d_%04d_%04d.jpg", i + 1, box.x, box.y, box.width, box.height);
    lines[i] = absl::StrFormat("%s 1 %d %d %d %d\n", name, box.x, box.y, box.width, box.height);
    return SavePicture(folder / name, scene);
  }));
  CASCADE_RETURN_IF_ERROR(SaveFile(options.info, absl::StrJoin(lines, "")));
  return lines.size();
}

Image ContactSheet(const std::vector<Image>& samples) {
  constexpr int kColumns = 20;
  const int count = static_cast<int>(std::min<size_t>(samples.size(), kColumns * kColumns));
  const Size cell = {samples[0].width() + 2, samples[0].height() + 2};
  Image sheet = Flat(
      {std::min(count, kColumns) * cell.width, (count + kColumns - 1) / kColumns * cell.height},
      255);
  for (int i = 0; i < count; ++i) {
    for (int y = 0; y < samples[i].height(); ++y) {
      std::copy_n(samples[i].row(y), samples[i].width(),
                  sheet.row(i / kColumns * cell.height + y + 1) + i % kColumns * cell.width + 1);
    }
  }
  return sheet;
}

}  // namespace cascade::cli
