#include <set>

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include "grpc/health/v1/health.pb.h"
#include "grpc/reflection/v1alpha/reflection.grpc.pb.h"
#include "server/rpc/call.h"
#include "server/rpc/services.h"

namespace cascade::server {
namespace {

using google::protobuf::DescriptorPool;
using google::protobuf::FileDescriptor;
using grpc::reflection::v1alpha::ServerReflection;
using Request = grpc::reflection::v1alpha::ServerReflectionRequest;
using Response = grpc::reflection::v1alpha::ServerReflectionResponse;

void ListServices(Response& response) {
  // Naming one of its types links the health service's descriptors.
  const FileDescriptor* health = grpc::health::v1::HealthCheckRequest::descriptor()->file();
  auto& list = *response.mutable_list_services_response();
  for (const char* service : kApiServices) list.add_service()->set_name(service);
  list.add_service()->set_name(health->service(0)->full_name());
  list.add_service()->set_name(ServerReflection::service_full_name());
}

void AddWithImports(const FileDescriptor* file, std::set<const FileDescriptor*>& added,
                    Response& response) {
  if (file == nullptr || !added.insert(file).second) return;
  google::protobuf::FileDescriptorProto description;
  file->CopyTo(&description);
  response.mutable_file_descriptor_response()->add_file_descriptor_proto(
      description.SerializeAsString());
  for (int i = 0; i < file->dependency_count(); ++i) {
    AddWithImports(file->dependency(i), added, response);
  }
}

Response Answer(const Request& request) {
  const DescriptorPool& pool = *DescriptorPool::generated_pool();
  Response response;
  response.set_valid_host(request.host());
  *response.mutable_original_request() = request;
  std::set<const FileDescriptor*> added;
  if (request.has_list_services()) {
    ListServices(response);
  } else if (request.has_file_by_filename()) {
    AddWithImports(pool.FindFileByName(request.file_by_filename()), added, response);
  } else if (request.has_file_containing_symbol()) {
    AddWithImports(pool.FindFileContainingSymbol(request.file_containing_symbol()), added,
                   response);
  } else if (const std::string& type = request.all_extension_numbers_of_type();
             pool.FindMessageTypeByName(type) != nullptr) {
    // The API has no extensions.
    response.mutable_all_extension_numbers_response()->set_base_type_name(type);
  }
  if (response.message_response_case() == Response::MESSAGE_RESPONSE_NOT_SET) {
    response.mutable_error_response()->set_error_code(grpc::StatusCode::NOT_FOUND);
    response.mutable_error_response()->set_error_message("there is no such file or symbol");
  }
  return response;
}

class ReflectionService final : public ServerReflection::Service {
 public:
  explicit ReflectionService(Backend& backend) : backend_(backend) {}

  // Only its start is a request, so that an idle stream delays no shutdown.
  grpc::Status ServerReflectionInfo(grpc::ServerContext* context,
                                    grpc::ServerReaderWriter<Response, Request>* stream) override {
    grpc::Status status =
        Call(backend_.gate, *context, "Reflection", Role::kDetect).Serve(absl::OkStatus);
    for (Request request; status.ok() && stream->Read(&request);) stream->Write(Answer(request));
    return status;
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeReflectionService(Backend& backend) {
  return std::make_unique<ReflectionService>(backend);
}

}  // namespace cascade::server
