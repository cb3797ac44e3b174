#include "cascadectl/detect_flags.h"

#include <absl/strings/str_split.h>

#include "cascade/wire/geometry.h"
#include "cascade/wire/text.h"

namespace cascade::cli {

void DetectFlags::AddTo(Command& command) {
  command.Positional("MODEL", models, "cars, cars@3 or cars@prod; several with commas between");
  command.Positional("IMAGE", images, "Image files, or folders of them");
  AddScanFlagsTo(command);
  command.Flag("--min-score", "S", min_score, "Drop lower scores. Default: the model's threshold");
  command.Flag("--region", "X,Y,W,H", region, "Scan only this part of each image");
  command.Flag("--max-detections", "N", max_detections, "Keep only the best so many");
  command.Flag("--parallel", "N", parallel, "Images in flight at once. Default: 8");
}

void DetectFlags::AddScanFlagsTo(Command& command) {
  command.Flag("--scale-factor", "F", scale_factor,
               "From one size to the next. Default: the model's, or 1.1");
  command.Flag("--min-neighbors", "N", min_neighbors,
               "A box needs more windows than this; 0 gives them unmerged. Default: 3 for Haar, "
               "LBP and HOG");
  command.Flag("--min-size", "WxH", min_size, "The smallest object to look for");
  command.Flag("--max-size", "WxH", max_size, "The largest object to look for");
}

absl::StatusOr<v1::DetectRequest> DetectFlags::ToRequest() const {
  if (scale_factor && *scale_factor <= 1) return UsageError("--scale-factor must be above 1");
  if (min_neighbors && *min_neighbors < 0) return UsageError("--min-neighbors must be 0 or more");
  if (max_detections < 0) return UsageError("--max-detections must be 0 or more");
  if (parallel < 1 || parallel > 1000) return UsageError("--parallel must be from 1 to 1000");

  v1::DetectRequest request;
  for (const absl::string_view model : absl::StrSplit(models, ',')) {
    request.add_models(wire::ValidUtf8(std::string(model)));
  }
  v1::DetectOptions& options = *request.mutable_options();
  if (scale_factor) options.set_scale_factor(*scale_factor);
  if (min_neighbors) options.set_min_neighbors(*min_neighbors);
  *options.mutable_min_size() = wire::ToProto(min_size);
  *options.mutable_max_size() = wire::ToProto(max_size);
  if (min_score) options.set_min_score(*min_score);
  if (region) *options.mutable_region() = wire::ToProto(*region);
  options.set_max_detections(max_detections);
  return request;
}

}  // namespace cascade::cli
