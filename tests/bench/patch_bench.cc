// Times the paper's patch detector beside a plain OpenCV build of it, on one thread.
//
//   patch_bench DATA_FOLDER
//
// The plain detector runs in two forms. One gives the same margins as ours. The other leaves out
// the places where a patch reaches over the image's edge, and so misses objects there.
//
// The baseline's training time counts only its feature maps, one for each patch and training crop.
// It is measured on a few crops, as all cost the same.

#include <ctime>
#include <filesystem>
#include <iostream>

#include <absl/strings/str_format.h>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/load.h"
#include "cascade/detect/detect.h"
#include "cascade/image/decode.h"
#include "cascade/train/train.h"
#include "tests/bench/timing.h"
#include "tests/support/patch_reference.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::BestMilliseconds;
using test::Must;

// The margin map, with each window at its centre. Its peaks are left out of the baseline's time.
cv::Mat1f PlainMargins(const Model& model, ImageView image, bool to_the_edge) {
  const int border = to_the_edge ? kMaxPatchSide / 2 : 0;
  Image padded({image.width + 2 * border, image.height + 2 * border});
  cv::copyMakeBorder(AsMat(image), AsMat(padded.view()), border, border, border, border,
                     cv::BORDER_REPLICATE);
  const test::PlainPatchMaps plain(padded);
  const auto& features = std::get<std::vector<PatchFeature>>(model.spec().features);
  std::vector<cv::Mat1f> maps;
  std::vector<cv::Point> corners;
  for (const PatchFeature& feature : features) {
    const int beyond = to_the_edge ? feature.box.width / 2 : 0;
    const int fringe = to_the_edge ? feature.blur : 0;
    maps.push_back(plain.Map(
        feature,
        {border - beyond, border - beyond, image.width + 2 * beyond, image.height + 2 * beyond},
        fringe));
    corners.emplace_back(model.window().width / 2 - feature.box.x - beyond - fringe,
                         model.window().height / 2 - feature.box.y - beyond - fringe);
  }
  cv::Mat1f margins = cv::Mat1f::zeros(image.height, image.width);
  for (const Tree& stump : model.spec().stages[0].trees) {
    const Node& node = stump.nodes[0];
    const cv::Mat1f& map = maps[node.feature];
    const cv::Point corner = corners[node.feature];
    const cv::Rect covered = cv::Rect(corner, map.size()) & cv::Rect({}, margins.size());
    const int usual = node.threshold > 0 ? 0 : 1;
    const cv::Mat1f values = map(covered - corner);
    margins += stump.leaves[usual];
    cv::add(margins(covered), stump.leaves[1 - usual] - stump.leaves[usual], margins(covered),
            usual == 0 ? values >= node.threshold : values < node.threshold);
  }
  return margins;
}

// The windows that we accept, each at its centre.
cv::Mat1b OurHits(const Scanner& scanner, ImageView image) {
  cv::Mat1b hits = cv::Mat1b::zeros(image.height + 1, image.width + 1);
  const Size window = scanner.model().window();
  for (const Hit& hit :
       Must(scanner.Scan(image, Must(PlanPyramid(image.size(), scanner.model(), {}))))) {
    hits(hit.y + window.height / 2, hit.x + window.width / 2) = 255;
  }
  return hits(cv::Rect(0, 0, image.width, image.height));
}

void Run(const std::filesystem::path& cars) {
  const Dataset dataset = Must(LoadDataset({.data = {cars / "train"}, .label = "car"})).dataset;
  const std::clock_t start = std::clock();
  const TrainResult trained =
      Must(Train(dataset, [&](size_t index) { return ReadItemFile(dataset.items[index]); },
                 {.features = FeatureFamily::kPatches, .soft = {.recipe = SoftRecipe::kPaper}}));
  const double training = 1.0 * (std::clock() - start) / CLOCKS_PER_SEC;

  const Scanner scanner(*trained.model);
  const auto& features = std::get<std::vector<PatchFeature>>(scanner.model().spec().features);
  double ours = 0;
  double plain = 0;
  double plain_inside = 0;
  double a_map = 0;
  int both = 0;
  int either = 0;
  int images = 0;
  for (const auto& file : Must(ListImages(cars / "test-crops"))) {
    const Image image = Must(DecodeImage(Must(ReadFile(file))));
    if (image.size() != Size{256, 256}) continue;
    ours += BestMilliseconds(3, [&] { Must(Detect(scanner, image)); });
    cv::Mat1f margins;
    plain += BestMilliseconds(3, [&] { margins = PlainMargins(scanner.model(), image, true); });
    plain_inside += BestMilliseconds(3, [&] { PlainMargins(scanner.model(), image, false); });
    const cv::Mat1b hits = OurHits(scanner, image);
    both += cv::countNonZero(hits & (margins >= 0));
    either += cv::countNonZero(hits | (margins >= 0));
    a_map +=
        BestMilliseconds(1,
                         [&] {
                           const test::PlainPatchMaps crop(image.view().Crop({28, 64, 200, 128}));
                           for (const PatchFeature& feature : features) crop.Map(feature);
                         }) /
        features.size();
    if (++images == 10) break;
  }
  const PatchOptions& patches = trained.report.settings.soft.patches;
  const double plain_training = a_map / images / 1000 * *patches.dictionary_images *
                                *patches.points * kPatchFilters *
                                trained.report.stages[0].positives_kept;
  std::cout << absl::StrFormat("detection, 256x256: plain %.1f ms, ours %.2f ms, %.1fx\n",
                               plain / images, ours / images, plain / ours)
            << absl::StrFormat("  plain without the edge: %.1f ms, %.1fx\n", plain_inside / images,
                               plain_inside / ours)
            << absl::StrFormat("  windows that both accept: %d of %d\n", both, either)
            << absl::StrFormat("training, CPU time: plain %.1f s, ours %.2f s, %.1fx\n",
                               plain_training, training, plain_training / training);
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: patch_bench DATA_FOLDER\n";
    return 2;
  }
  try {
    cv::setNumThreads(0);
    cascade::ThreadPool(1).Run(
        [&] { cascade::Run(std::filesystem::path(argv[1]) / "data/labelme-cars"); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
