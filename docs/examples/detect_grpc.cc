// Calls Detect with nothing but the stubs that protoc generates from proto/.
//
//   example_detect_grpc 127.0.0.1:50051 haarcascade_frontalface_default photo.jpg

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>

#include <grpcpp/create_channel.h>

#include "cascade/v1/detection.grpc.pb.h"

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: " << argv[0] << " HOST:PORT MODEL IMAGE\n";
    return 2;
  }
  std::ifstream file(argv[3], std::ios::binary);
  if (!file) {
    std::cerr << "cannot open " << argv[3] << "\n";
    return 1;
  }
  cascade::v1::DetectRequest request;
  request.add_models(argv[2]);
  request.mutable_image()->set_encoded(std::string(std::istreambuf_iterator<char>(file), {}));

  // Make the stub once, and a context for each call.
  const auto stub = cascade::v1::DetectionService::NewStub(
      grpc::CreateChannel(argv[1], grpc::InsecureChannelCredentials()));
  grpc::ClientContext context;
  context.set_deadline(std::chrono::system_clock::now() + std::chrono::seconds(30));
  if (const char* token = std::getenv("CASCADE_TOKEN")) {
    context.AddMetadata("authorization", std::string("Bearer ") + token);
  }

  cascade::v1::DetectResponse response;
  if (const grpc::Status status = stub->Detect(&context, request, &response); !status.ok()) {
    std::cerr << status.error_message() << "\n";
    return 1;
  }
  for (const cascade::v1::Detection& found : response.detections()) {
    const cascade::v1::Box& box = found.box();
    std::cout << box.width() << "x" << box.height() << " at " << box.x() << "," << box.y()
              << " scores " << found.score() << "\n";
  }
}
