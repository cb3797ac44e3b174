// Trains and times the default channel model beside dlib's HOG detector, on one thread each.
//
//   dlib_bench SHARED [stop-signs|plates|labelme-cars]
//
// dlib gets its photos decoded and enlarged outside the timing. Both detect objects from dlib's
// smallest size up.

#include <cmath>
#include <ctime>
#include <filesystem>
#include <iostream>

#include <absl/strings/str_format.h>
#include <dlib/image_processing/remove_unobtainable_rectangles.h>
#include <dlib/image_processing/scan_fhog_pyramid.h>
#include <dlib/image_transforms/interpolation.h>
#include <dlib/svm_threaded.h>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/load.h"
#include "cascade/detect/detect.h"
#include "cascade/image/decode.h"
#include "cascade/train/train.h"
#include "tests/bench/timing.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::BestMilliseconds;
using test::Must;
using Grey = dlib::matrix<uint8_t>;
using Boxes = std::vector<dlib::rectangle>;
using HogScanner = dlib::scan_fhog_pyramid<dlib::pyramid_down<6>>;

enum class Enlarge { kNever, kForSmallObjects, kAlways };

// With the settings that gave dlib its best score.
struct Set {
  std::string name, data, label, photos;
  Size window;
  Enlarge enlarge = Enlarge::kNever;
  bool mirror = false;
};

Grey ToDlib(const std::string& file, bool enlarge) {
  const Image image = Must(DecodeImage(file));
  Grey grey = dlib::mat(image.row(0), image.height(), image.width(), image.stride());
  if (enlarge) dlib::pyramid_up(grey);
  return grey;
}

double CpuSeconds() { return 1.0 * std::clock() / CLOCKS_PER_SEC; }

dlib::object_detector<HogScanner> TrainDlib(const Set& set, const Dataset& data, double& seconds) {
  std::vector<Grey> images;
  std::vector<Boxes> objects;
  std::vector<Boxes> ignored;
  for (const Item& item : data.items) {
    const bool small = std::ranges::any_of(
        item.objects, [&](const Object& it) { return it.box.area() < set.window.area(); });
    const bool enlarge =
        set.enlarge == Enlarge::kAlways || (small && set.enlarge != Enlarge::kNever);
    images.push_back(ToDlib(Must(ReadItemFile(item)), enlarge));
    objects.emplace_back();
    ignored.emplace_back();
    for (const Object& object : item.objects) {
      if (!object.ignored && !set.label.empty() && object.label != set.label) continue;
      const Box& box = object.box;
      const dlib::rectangle plain(box.x, box.y, box.right() - 1, box.bottom() - 1);
      (object.ignored ? ignored : objects)
          .back()
          .push_back(enlarge ? dlib::rectangle(dlib::pyramid_down<2>().rect_up(plain)) : plain);
    }
  }
  if (set.mirror) dlib::add_image_left_right_flips(images, objects, ignored);

  HogScanner scanner;
  scanner.set_detection_window_size(set.window.width, set.window.height);
  dlib::structural_object_detection_trainer<HogScanner> trainer(scanner);
  trainer.set_num_threads(1);
  trainer.set_c(10);
  trainer.set_epsilon(0.01);
  const auto unobtainable = dlib::remove_unobtainable_rectangles(trainer, images, objects);
  for (size_t i = 0; i < images.size(); ++i) {
    ignored[i].insert(ignored[i].end(), unobtainable[i].begin(), unobtainable[i].end());
  }
  const double start = CpuSeconds();
  auto detector = trainer.train(images, objects, ignored);
  seconds = CpuSeconds() - start;
  return detector;
}

void Compare(const Set& set, const std::filesystem::path& folder) {
  const Dataset data = Must(LoadDataset({.data = {folder / set.data}, .label = set.label})).dataset;
  const double start = CpuSeconds();
  const ItemReader read = [&](size_t index) { return ReadItemFile(data.items[index]); };
  const Scanner scanner(*Must(Train(data, read, {.label = set.label})).model);
  const double our_training = CpuSeconds() - start;
  double their_training = 0;
  auto detector = TrainDlib(set, data, their_training);

  const bool enlarge = set.enlarge != Enlarge::kNever;
  const Box object = scanner.model().object();
  const double least = std::sqrt(1.0 * set.window.area() / object.area()) / (enlarge ? 2 : 1);
  const DetectOptions options{.pyramid = {.min_size = {static_cast<int>(least * object.width), 0}}};
  const auto files = Must(ListImages(folder / set.photos));
  double ours = 0;
  double theirs = 0;
  for (const auto& path : files) {
    const std::string file = Must(ReadFile(path));
    const Image image = Must(DecodeImage(file, scanner.pixel_format()));
    const Grey grey = ToDlib(file, enlarge);
    ours += BestMilliseconds(2, [&] { Must(Detect(scanner, image, options)); }) / files.size();
    theirs += BestMilliseconds(2, [&] { detector(grey); }) / files.size();
  }
  std::cout << absl::StrFormat("| %s | %.0f | %.1f | %.1fx | %.1f | %.2f | %.1fx |", set.name,
                               their_training, our_training, their_training / our_training, theirs,
                               ours, theirs / ours)
            << '\n'
            << std::flush;
}

void Run(const std::filesystem::path& folder, std::string_view only) {
  const Set sets[] = {
      {"stop-signs", "data.yaml", "Sign", "valid/images", {64, 64}, Enlarge::kForSmallObjects},
      {"plates", "train", "", "test", {112, 56}, Enlarge::kAlways},
      {"labelme-cars", "train", "car", "test-photos", {112, 40}, Enlarge::kNever, true}};
  std::cout << "| set | training: dlib, CPU s | ours | ratio | a photo: dlib, ms | ours | ratio |\n"
               "|---|---|---|---|---|---|---|\n";
  for (const Set& set : sets) {
    if (only.empty() || only == set.name) Compare(set, folder / set.name);
  }
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  if (argc != 2 && argc != 3) {
    std::cerr << "usage: dlib_bench SHARED [SET]\n";
    return 2;
  }
  try {
    cascade::ThreadPool(1).Run(
        [&] { cascade::Run(std::filesystem::path(argv[1]) / "data", argc == 3 ? argv[2] : ""); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
