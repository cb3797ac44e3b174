#include "cascadectl/explain.h"

#include "cascade/base/status_macros.h"
#include "cascade/image/decode.h"
#include "cascade/report/panels.h"
#include "cascade/wire/detection.h"
#include "cascade/wire/geometry.h"
#include "cascadectl/command.h"
#include "cascadectl/save.h"

namespace cascade::cli {

absl::Status AskForMarginMap(v1::DetectRequest& request) {
  if (request.models_size() > 1) return UsageError("--explain takes one model at a time");
  request.set_margin_map_size(kPanelSide);
  return absl::OkStatus();
}

std::vector<std::filesystem::path> PlanPanels(std::vector<InputImage> images,
                                              const std::filesystem::path& folder) {
  for (InputImage& image : images) image.name.replace_extension(".explain.png");
  return PlanDrawings(images, folder);
}

absl::Status Explain(std::string_view encoded, const v1::DetectResponse& response,
                     const std::filesystem::path& target) {
  if (response.margin_maps().empty()) return absl::DataLossError("the server sent no margin map");
  CASCADE_ASSIGN_OR_RETURN(const MarginMap map, wire::FromProto(response.margin_maps(0)));
  CASCADE_ASSIGN_OR_RETURN(const Image image, DecodeImage(encoded, PixelFormat::kRgb));
  std::vector<Detection> detections;
  for (const v1::Detection& found : response.detections()) {
    detections.push_back({wire::FromProto(found.box()), found.score(), found.neighbors()});
  }
  return SavePicture(target, DrawPanels(image, map, detections));
}

}  // namespace cascade::cli
