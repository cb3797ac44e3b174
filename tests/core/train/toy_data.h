#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "cascade/boost/random.h"
#include "cascade/dataset/dataset.h"
#include "cascade/image/image.h"

namespace cascade::test {

// Overlapping rectangles of random greys, and noise.
inline Image Clutter(Size size, uint64_t seed) {
  Random random({seed});
  Image image(size);
  std::fill_n(image.row(0), size.area(), 120);
  for (int64_t i = 0; i < size.area() / 25; ++i) {
    const auto below = [&](int limit) { return static_cast<int>(random.Below(limit)); };
    const Box box =
        Intersection({below(size.width) - 4, below(size.height) - 4, 2 + below(12), 2 + below(12)},
                     {0, 0, size.width, size.height});
    const int grey = 20 + below(200);
    for (int y = box.y; y < box.bottom(); ++y) std::fill_n(image.row(y) + box.x, box.width, grey);
  }
  for (int64_t i = 0; i < size.area(); ++i) image.row(0)[i] += random.Below(16);
  return image;
}

// Mixes a bright ring round a dark centre into the box; the weaker, the harder it is to learn.
inline void DrawRing(Image& image, const Box& box, double strength) {
  for (int y = 0; y < box.height; ++y) {
    for (int x = 0; x < box.width; ++x) {
      const double radius = std::hypot((x + 0.5) / box.width - 0.5, (y + 0.5) / box.height - 0.5);
      uint8_t& pixel = image.row(box.y + y)[box.x + x];
      pixel += static_cast<int>(strength * ((radius > 0.2 && radius < 0.4 ? 255 : 0) - pixel));
    }
  }
}

inline Image RingCrop(Size size, uint64_t seed, double strength) {
  Image crop = Clutter(size, seed);
  DrawRing(crop, {0, 0, size.width, size.height}, strength);
  return crop;
}

// A dataset whose files are in memory.
struct ToyData {
  Dataset dataset;
  std::vector<std::string> files;

  void AddFile(ItemKind kind, std::string bytes, std::vector<Object> objects = {}) {
    dataset.items.push_back({"file" + std::to_string(files.size()), kind, std::move(objects)});
    files.push_back(std::move(bytes));
  }
  void Add(ItemKind kind, const Image& image, std::vector<Object> objects = {}) {
    std::string pgm =
        "P5 " + std::to_string(image.width()) + " " + std::to_string(image.height()) + " 255\n";
    pgm.append(image.row(0), image.row(image.height()));
    AddFile(kind, std::move(pgm), std::move(objects));
  }
  void AddBackgrounds(int count, Size size) {
    for (int i = 0; i < count; ++i) Add(ItemKind::kPhoto, Clutter(size, 1'000'000 + files.size()));
  }
  ItemReader reader() const {
    return [this](size_t index) { return files[index]; };
  }
};

// Each photo has one ring, of a side from `least` to `most`.
inline ToyData RingPhotos(int count, uint64_t seed, int least = 20, int most = 44) {
  ToyData data;
  Random random({seed});
  for (int i = 0; i < count; ++i) {
    Image photo = Clutter({120, 90}, random.Next());
    const int side = least + static_cast<int>(random.Below(most - least + 1));
    const Box box{static_cast<int>(random.Below(120 - side)),
                  static_cast<int>(random.Below(90 - side)), side, side};
    DrawRing(photo, box, 0.6);
    data.Add(ItemKind::kPhoto, photo, {{box, "ring"}});
  }
  return data;
}

}  // namespace cascade::test
