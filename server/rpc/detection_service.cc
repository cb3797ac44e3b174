#include <thread>
#include <utility>

#include "cascade/v1/detection.grpc.pb.h"
#include "server/detect/frame_slot.h"
#include "server/rpc/call.h"
#include "server/rpc/services.h"

namespace cascade::server {
namespace {

class DetectionService final : public v1::DetectionService::Service {
 public:
  explicit DetectionService(Backend& backend) : backend_(backend) {}

  grpc::Status Detect(grpc::ServerContext* context, const v1::DetectRequest* request,
                      v1::DetectResponse* response) override {
    Call call(backend_.gate, *context, "Detect", Role::kDetect);
    return call.Serve(response, [&] { return backend_.detector.Detect(*request, call.stop()); });
  }

  grpc::Status BatchDetect(grpc::ServerContext* context, const v1::BatchDetectRequest* request,
                           v1::BatchDetectResponse* response) override {
    Call call(backend_.gate, *context, "BatchDetect", Role::kDetect);
    return call.Serve(response,
                      [&] { return backend_.detector.DetectBatch(*request, call.stop()); });
  }

  // The stream is admitted once and each frame by itself, so an idle one delays no shutdown.
  grpc::Status StreamDetect(grpc::ServerContext* context,
                            grpc::ServerReaderWriter<v1::StreamDetectResponse,
                                                     v1::StreamDetectRequest>* stream) override {
    Call call(backend_.gate, *context, "StreamDetect", Role::kDetect);
    if (grpc::Status status = call.Serve(absl::OkStatus); !status.ok()) return status;

    FrameSlot slot;
    const std::jthread reader([&] {
      for (v1::StreamDetectRequest frame; stream->Read(&frame);) slot.Put(std::exchange(frame, {}));
      slot.Close();
    });
    while (const std::optional<FrameSlot::Taken> next = slot.Take()) {
      absl::StatusOr<v1::DetectResponse> outcome;
      const absl::Status status = call.ServePart("StreamDetectFrame", [&] {
        outcome = backend_.detector.Detect(next->frame.frame(), call.stop());
        return outcome.status();
      });
      if (!status.ok()) outcome = status;
      v1::StreamDetectResponse response;
      response.set_frame_id(next->frame.frame_id());
      response.set_skipped_frames(next->skipped);
      *response.mutable_result() = ToImageResult(std::move(outcome));
      stream->Write(response);  // If it fails, so does the next Read.
    }
    return grpc::Status::OK;
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDetectionService(Backend& backend) {
  return std::make_unique<DetectionService>(backend);
}

}  // namespace cascade::server
