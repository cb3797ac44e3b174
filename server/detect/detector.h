#pragma once

#include <climits>

#include <absl/status/statusor.h>

#include "cascade/base/stop_check.h"
#include "cascade/base/thread_pool.h"
#include "cascade/v1/detection.pb.h"
#include "server/detect/admission.h"
#include "server/jobs/right_of_way.h"
#include "server/models/catalog.h"
#include "server/telemetry/metrics.h"

namespace cascade::server {

// Answers the requests of detection.proto, whichever way they came. All of the process's decoding
// and scanning happens here, in one pool. Thread-safe.
class Detector {
 public:
  Detector(Catalog& catalog, Metrics& metrics, int threads, int max_queue, size_t max_decoded_bytes)
      : catalog_(catalog),
        metrics_(metrics),
        pool_(threads),
        admission_({threads, max_queue}),
        large_images_({.running = INT_MAX,
                       .queued = INT_MAX,
                       .queued_bytes = SIZE_MAX,
                       .running_bytes = max_decoded_bytes}) {}

  absl::StatusOr<v1::DetectResponse> Detect(const v1::DetectRequest& request,
                                            const StopCheck& stop);
  absl::StatusOr<v1::BatchDetectResponse> DetectBatch(const v1::BatchDetectRequest& request,
                                                      const StopCheck& stop);

  const Admission& admission() const { return admission_; }
  RightOfWay& right_of_way() { return right_of_way_; }

 private:
  absl::Status RunInTurn(size_t bytes, const StopCheck& stop, const std::function<void()>& work);

  Catalog& catalog_;
  Metrics& metrics_;
  ThreadPool pool_;
  Admission admission_;
  Admission large_images_;  // By their decoded size.
  RightOfWay right_of_way_;
};

v1::ImageResult ToImageResult(absl::StatusOr<v1::DetectResponse> outcome);

}  // namespace cascade::server
