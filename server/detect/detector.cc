#include "server/detect/detector.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <set>
#include <tuple>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/detect/detect.h"
#include "cascade/image/decode.h"
#include "cascade/report/reduced_map.h"
#include "cascade/wire/detection.h"
#include "cascade/wire/geometry.h"
#include "cascade/wire/limits.h"
#include "cascade/wire/names.h"
#include "cascade/wire/text.h"

namespace cascade::server {
namespace {

// What a request asks of each of its images.
struct Search {
  std::vector<ServedModelPtr> models;
  DetectOptions options;
  int margin_map_size = 0;
};

template <class Request>
absl::StatusOr<Search> PlanSearch(const Request& request, Catalog& catalog, const StopCheck& stop) {
  if (request.models().empty() || request.models_size() > wire::kMaxRequestModels) {
    return absl::InvalidArgumentError(
        absl::StrCat("`models` must name from 1 to ", wire::kMaxRequestModels, " models"));
  }
  Search search{.options = wire::FromProto(request.options())};
  search.options.stop = stop;
  for (const std::string& reference : request.models()) {
    CASCADE_ASSIGN_OR_RETURN(search.models.emplace_back(), catalog.Resolve(reference));
  }
  return search;
}

absl::StatusOr<ImageView> ViewRaw(const v1::RawImage& raw) {
  if (raw.format() == v1::PIXEL_FORMAT_UNSPECIFIED || !v1::PixelFormat_IsValid(raw.format())) {
    return absl::InvalidArgumentError("the format of raw pixels must be grey, RGB or BGR");
  }
  if (raw.stride() < 0) return absl::InvalidArgumentError("the stride of raw pixels is negative");
  return ViewRawPixels(raw.pixels(), {raw.width(), raw.height()},
                       static_cast<PixelFormat>(raw.format() - v1::PIXEL_FORMAT_GREY),
                       raw.stride());
}

absl::Status TooManyDetections() {
  return absl::ResourceExhaustedError(
      absl::StrCat("a reply holds at most ", wire::kMaxReplyDetections,
                   " detections: set max_detections, min_neighbors or min_score"));
}

absl::Status CheckMarginMapSize(const v1::DetectRequest& request) {
  const int most =
      request.models_size() > 1 ? wire::kMaxMarginMapSideOfSeveral : wire::kMaxMarginMapSide;
  if (request.margin_map_size() >= 0 && request.margin_map_size() <= most) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("margin_map_size must be from 0 to ", most));
}

absl::StatusOr<v1::MarginMap> MarginMapOf(const Scanner& scanner, ImageView image,
                                          const Search& search) {
  if (image.size().area() > wire::kMaxMarginMapPixels) {
    return absl::ResourceExhaustedError(absl::StrCat("a margin map needs an image of at most ",
                                                     wire::kMaxMarginMapPixels / 1'000'000,
                                                     " megapixels"));
  }
  CASCADE_ASSIGN_OR_RETURN(MarginMap map, ComputeMarginMap(scanner, image, search.options));
  return wire::ToProto(Reduced(std::move(map), search.margin_map_size));
}

// Gives the request's image, in the format that a model prefers if there is a choice.
using Pixels = std::function<absl::StatusOr<ImageView>(PixelFormat)>;

absl::StatusOr<v1::DetectResponse> Scan(const Pixels& pixels, const Search& search,
                                        Metrics& metrics) {
  v1::DetectResponse response;
  std::vector<std::pair<Detection, int>> found;
  for (const ServedModelPtr& model : search.models) {
    CASCADE_ASSIGN_OR_RETURN(const ImageView image, pixels(model->scanner.pixel_format()));
    response.set_width(image.width);
    response.set_height(image.height);
    const Stopwatch scanning;
    if (search.margin_map_size > 0) {
      CASCADE_ASSIGN_OR_RETURN(*response.add_margin_maps(),
                               MarginMapOf(model->scanner, image, search));
    }
    CASCADE_ASSIGN_OR_RETURN(const auto detections, Detect(model->scanner, image, search.options));
    metrics.CountStep(Step::kScan, scanning.seconds());
    if (found.size() + detections.size() > wire::kMaxReplyDetections) return TooManyDetections();
    for (const Detection& detection : detections) {
      found.emplace_back(detection, response.models_size());
    }
    response.add_models(wire::VersionName(model->facts));
  }
  if (search.models.size() > 1) {
    std::ranges::stable_sort(found, {}, [](const auto& entry) {
      return std::tuple(-entry.first.score, entry.first.box);
    });
  }
  for (const auto& [detection, index] : found) {
    const v1::Model& facts = search.models[index]->facts;
    v1::Detection& added = *response.add_detections();
    *added.mutable_box() = wire::ToProto(detection.box);
    added.set_label(facts.label().empty() ? facts.name() : facts.label());
    added.set_score(detection.score);
    added.set_neighbors(detection.neighbors);
    added.set_model_index(index);
  }
  return response;
}

absl::StatusOr<v1::DetectResponse> SearchImage(const v1::Image& image, const Search& search,
                                               Metrics& metrics) {
  if (ShouldStop(search.options.stop)) return absl::CancelledError("the request has ended");
  if (image.has_raw())
    return Scan([&](PixelFormat) { return ViewRaw(image.raw()); }, search, metrics);
  if (!image.has_encoded()) {
    return absl::InvalidArgumentError("the request has no image: set `encoded` or `raw`");
  }
  // Grey is not made from the decoded colours, whose rounding would give other boxes than OpenCV's.
  Image grey;
  Image colour;
  const auto decode = [&](PixelFormat format) -> absl::StatusOr<ImageView> {
    Image& decoded = format == PixelFormat::kGrey ? grey : colour;
    if (decoded.size().empty()) {
      const Stopwatch decoding;
      CASCADE_ASSIGN_OR_RETURN(decoded, DecodeImage(image.encoded(), format));
      metrics.CountStep(Step::kDecode, decoding.seconds());
    }
    return decoded.view();
  };
  return Scan(decode, search, metrics);
}

// The most that SearchImage holds beside the request. 0 for an image that it will refuse.
size_t DecodedBytes(const v1::Image& image, const Search& search) {
  if (!image.has_encoded()) return 0;
  const absl::StatusOr<ImageHeader> header = ReadImageHeader(image.encoded());
  if (!header.ok()) return 0;
  std::set<PixelFormat> formats;
  for (const ServedModelPtr& model : search.models) formats.insert(model->scanner.pixel_format());
  int channels = 0;
  for (const PixelFormat format : formats) channels += ChannelCount(format);
  const int copies = header->orientation == 1 ? 1 : 2;
  return header->size.area() * channels * copies + header->scratch_bytes;
}

absl::StatusOr<v1::DetectResponse> SearchWithinBudget(const v1::Image& image, const Search& search,
                                                      Admission& large_images, Metrics& metrics) {
  // Ordinary photos never wait behind a panorama.
  constexpr size_t kSmallBytes = 16 << 20;
  const size_t bytes = DecodedBytes(image, search);
  if (bytes <= kSmallBytes) return SearchImage(image, search, metrics);
  absl::StatusOr<v1::DetectResponse> response;
  CASCADE_RETURN_IF_ERROR(large_images.Run(
      bytes, search.options.stop, [&] { response = SearchImage(image, search, metrics); }));
  return response;
}

}  // namespace

absl::StatusOr<v1::DetectResponse> Detector::Detect(const v1::DetectRequest& request,
                                                    const StopCheck& stop) {
  CASCADE_RETURN_IF_ERROR(CheckMarginMapSize(request));
  CASCADE_ASSIGN_OR_RETURN(Search search, PlanSearch(request, catalog_, stop));
  search.margin_map_size = request.margin_map_size();
  absl::StatusOr<v1::DetectResponse> response;
  CASCADE_RETURN_IF_ERROR(RunInTurn(request.ByteSizeLong(), stop, [&] {
    response = SearchWithinBudget(request.image(), search, large_images_, metrics_);
  }));
  return response;
}

absl::StatusOr<v1::BatchDetectResponse> Detector::DetectBatch(const v1::BatchDetectRequest& request,
                                                              const StopCheck& stop) {
  if (request.images_size() > wire::kMaxBatchImages) {
    return absl::InvalidArgumentError(
        absl::StrCat("a batch holds at most ", wire::kMaxBatchImages, " images"));
  }
  CASCADE_ASSIGN_OR_RETURN(const Search search, PlanSearch(request, catalog_, stop));
  v1::BatchDetectResponse response;
  for (int i = 0; i < request.images_size(); ++i) response.add_results();
  std::atomic<size_t> detections = 0;
  CASCADE_RETURN_IF_ERROR(RunInTurn(request.ByteSizeLong(), stop, [&] {
    ParallelFor(request.images_size(), [&](size_t i) {
      if (detections > wire::kMaxReplyDetections) return;
      v1::ImageResult& result = *response.mutable_results(i);
      result =
          ToImageResult(SearchWithinBudget(request.images(i), search, large_images_, metrics_));
      detections += result.response().detections_size();
    });
  }));
  if (ShouldStop(stop)) return absl::CancelledError("the request has ended");
  if (detections > wire::kMaxReplyDetections) return TooManyDetections();
  return response;
}

absl::Status Detector::RunInTurn(size_t bytes, const StopCheck& stop,
                                 const std::function<void()>& work) {
  const Stopwatch waiting;
  return admission_.Run(bytes, stop, [&] {
    metrics_.CountStep(Step::kQueue, waiting.seconds());
    right_of_way_.Run([&] { pool_.Run(work); });
  });
}

v1::ImageResult ToImageResult(absl::StatusOr<v1::DetectResponse> outcome) {
  v1::ImageResult result;
  if (outcome.ok()) {
    *result.mutable_response() = *std::move(outcome);
  } else {
    result.mutable_error()->set_code(outcome.status().raw_code());
    result.mutable_error()->set_message(wire::ValidUtf8(std::string(outcome.status().message())));
  }
  return result;
}

}  // namespace cascade::server
