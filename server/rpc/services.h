#pragma once

#include <memory>

#include "server/backend.h"

namespace grpc {
class Service;
}

// The handlers of each .proto file's service.
namespace cascade::server {

inline constexpr const char* kApiServices[] = {
    "cascade.v1.DatasetService", "cascade.v1.DetectionService", "cascade.v1.ModelService",
    "cascade.v1.TrainingService"};

std::unique_ptr<grpc::Service> MakeDatasetService(Backend& backend);
std::unique_ptr<grpc::Service> MakeDetectionService(Backend& backend);
std::unique_ptr<grpc::Service> MakeModelService(Backend& backend);
// In place of gRPC's own, which would ask for no token.
std::unique_ptr<grpc::Service> MakeReflectionService(Backend& backend);
std::unique_ptr<grpc::Service> MakeTrainingService(Backend& backend);

}  // namespace cascade::server
