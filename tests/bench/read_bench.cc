// Times reading images and cascade files beside OpenCV: one thread each, the best of five.
//
//   read_bench FILE...
//
// An image is decoded to grey from memory, and a PNG is also written in colour. A cascade is read
// from its file and made ready to scan.

#include <filesystem>

#include <absl/strings/str_format.h>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/objdetect.hpp>

#include "cascade/dataset/files.h"
#include "cascade/detect/scanner.h"
#include "cascade/image/decode.h"
#include "cascade/image/encode.h"
#include "cascade/image/mat.h"
#include "cascade/model/xml.h"
#include "tests/bench/timing.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Must;

void Compare(const char* verb, const std::filesystem::path& file, const auto& theirs,
             const auto& ours) {
  constexpr int kRounds = 5;
  const double opencv = test::BestMilliseconds(kRounds, theirs);
  const double own = test::BestMilliseconds(kRounds, ours);
  absl::PrintF("| %s %s | %.3f | %.3f | %.2fx |\n", verb, file.filename().string(), opencv, own,
               opencv / own);
}

void Read(const std::filesystem::path& file) {
  if (Extension(file) == ".xml") {
    Compare(
        "read", file, [&] { CV_Assert(cv::CascadeClassifier().load(file)); },
        [&] { const Scanner scanner(Must(ReadModelXml(Must(ReadFile(file))))); });
    return;
  }
  std::string bytes = Must(ReadFile(file));
  const cv::Mat encoded(1, static_cast<int>(bytes.size()), CV_8U, bytes.data());
  Compare(
      "read", file, [&] { CV_Assert(!cv::imdecode(encoded, cv::IMREAD_GRAYSCALE).empty()); },
      [&] { Must(DecodeImage(bytes)); });
  if (Extension(file) != ".png") return;
  const cv::Mat colour = cv::imdecode(encoded, cv::IMREAD_COLOR);
  std::vector<uint8_t> written;
  Compare(
      "write", file, [&] { cv::imencode(".png", colour, written); },
      [&] { Must(EncodePng(AsView(colour))); });
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) try {
  cv::setNumThreads(0);
  absl::PrintF("| file | OpenCV ms | ours ms | ratio |\n|---|---|---|---|\n");
  for (int i = 1; i < argc; ++i) cascade::Read(argv[i]);
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}
