#pragma once

#include <memory>

#include "server/backend.h"

namespace grpc {
class Service;
}

// The handlers of each .proto file's service.
namespace cascade::server {

std::unique_ptr<grpc::Service> MakeDatasetService(Backend& backend);
std::unique_ptr<grpc::Service> MakeDetectionService(Backend& backend);
std::unique_ptr<grpc::Service> MakeModelService(Backend& backend);
std::unique_ptr<grpc::Service> MakeTrainingService(Backend& backend);

}  // namespace cascade::server
