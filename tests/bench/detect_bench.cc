// Times libcascade beside OpenCV's detectMultiScale, and fails if their boxes differ.
//
//   detect_bench DATA_FOLDER [CASCADE.xml...]
//
// The photos are those in DATA_FOLDER/data/photos. Each side's time for a photo is its best of the
// rounds, without decoding.

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/files.h"
#include "cascade/detect/detect.h"
#include "cascade/detect/instruction_sets.h"
#include "cascade/image/decode.h"
#include "cascade/model/xml.h"
#include "tests/bench/timing.h"
#include "tests/support/opencv_oracle.h"
#include "tests/support/status.h"

ABSL_FLAG(std::vector<std::string>, isa, {},
          "Instruction sets to time; by default AVX2 and better");
ABSL_FLAG(std::vector<std::string>, threads, {"1"}, "Our thread counts; OpenCV gets one thread");
ABSL_FLAG(std::string, photos, "data/photos", "A folder of photos, within the data folder");
ABSL_FLAG(int, rounds, 3, "Rounds for our side");
ABSL_FLAG(int, opencv_rounds, 1, "Rounds for OpenCV; 0 leaves it out");
ABSL_FLAG(int, min_neighbors, 3, "0 compares every raw window");
ABSL_FLAG(bool, each, false, "Print a line for each photo too");

namespace cascade {
namespace {

namespace fs = std::filesystem;
using test::BestMilliseconds;
using test::Must;

struct Photo {
  std::string name;
  Image ours;
  cv::Mat theirs;
};

// One way to run a cascade, and what it took over all photos.
struct Setting {
  std::string isa;
  int threads = 1;
  double milliseconds = 0;
  int differing_photos = 0;
};

std::vector<Setting> Settings() {
  std::vector<std::string> sets = absl::GetFlag(FLAGS_isa);
  if (sets.empty()) {
    sets = InstructionSets();
    sets.resize(sets[0] == "AVX3" ? 2 : 1);
  }
  std::vector<Setting> settings;
  for (const std::string& isa : sets) {
    for (const std::string& threads : absl::GetFlag(FLAGS_threads)) {
      settings.push_back({isa, std::stoi(threads)});
    }
  }
  return settings;
}

void PrintLine(const std::string& name, const Setting& setting, double opencv, size_t boxes) {
  std::cout << absl::StrFormat("%-40s %-6s %7d %10.1f %9.2f %6.1fx %7d  %s\n", name, setting.isa,
                               setting.threads, opencv, setting.milliseconds,
                               opencv / setting.milliseconds, boxes,
                               opencv == 0                     ? "not compared"
                               : setting.differing_photos == 0 ? "same"
                                                               : "DIFFERENT")
            << std::flush;
}

// False if any boxes differ.
bool Compare(const fs::path& file, const std::vector<Photo>& photos) {
  const Scanner scanner(Must(ReadModelXml(Must(ReadFile(file)))));
  const int opencv_rounds =
      scanner.model().family() == FeatureFamily::kHog ? 0 : absl::GetFlag(FLAGS_opencv_rounds);
  cv::CascadeClassifier classifier;
  if (opencv_rounds > 0) classifier.load(file);
  const DetectOptions options{.min_neighbors = absl::GetFlag(FLAGS_min_neighbors)};

  std::vector<Setting> settings = Settings();
  double opencv_total = 0;
  size_t boxes = 0;
  for (const Photo& photo : photos) {
    std::vector<Box> expected;
    const double opencv = BestMilliseconds(opencv_rounds, [&] {
      expected = test::OpenCvBoxes(classifier, AsView(photo.theirs), options);
    });
    opencv_total += opencv;
    std::vector<Detection> found;
    for (Setting& total : settings) {
      Must(UseInstructionSet(total.isa));
      ThreadPool pool(total.threads);
      Setting one = total;
      one.milliseconds = BestMilliseconds(absl::GetFlag(FLAGS_rounds), [&] {
        pool.Run([&] { found = Must(Detect(scanner, photo.ours, options)); });
      });
      one.differing_photos = opencv_rounds > 0 && test::SortedBoxes(found) != expected;
      if (absl::GetFlag(FLAGS_each)) PrintLine("  " + photo.name, one, opencv, found.size());
      total.milliseconds += one.milliseconds;
      total.differing_photos += one.differing_photos;
    }
    boxes += found.size();
  }
  for (const Setting& total : settings) PrintLine(file.stem(), total, opencv_total, boxes);
  return std::ranges::none_of(settings, &Setting::differing_photos);
}

int Run(const std::vector<char*>& arguments) {
  if (arguments.size() < 2) {
    std::cerr << "usage: detect_bench DATA_FOLDER [CASCADE.xml...]; --helpshort lists the flags\n";
    return 2;
  }
  std::vector<fs::path> files(arguments.begin() + 2, arguments.end());
  if (files.empty()) {
    for (const char* name :
         {"haarcascades/haarcascade_frontalface_default",
          "haarcascades/haarcascade_frontalface_alt", "haarcascades/haarcascade_upperbody",
          "haarcascades/haarcascade_frontalface_alt2", "lbpcascades/lbpcascade_frontalface"}) {
      files.emplace_back(absl::StrFormat("/usr/share/opencv4/%s.xml", name));
    }
  }
  std::vector<Photo> photos;
  for (const fs::path& file :
       Must(ListImages(fs::path(arguments[1]) / absl::GetFlag(FLAGS_photos)))) {
    photos.push_back({file.filename(), Must(DecodeImage(Must(ReadFile(file)))),
                      cv::imread(file, cv::IMREAD_GRAYSCALE)});
  }
  cv::setNumThreads(0);
  std::cout << absl::StrFormat("%-40s %-6s %7s %10s %9s %7s %7s\n", "cascade", "set", "threads",
                               "OpenCV ms", "ours ms", "ratio", "boxes");
  bool same = true;
  for (const fs::path& file : files) same &= Compare(file, photos);
  return same ? 0 : 1;
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  try {
    return cascade::Run(absl::ParseCommandLine(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
