#include "cascade/v1/model.grpc.pb.h"
#include "server/rpc/call.h"
#include "server/rpc/services.h"

namespace cascade::server {
namespace {

class ModelService final : public v1::ModelService::Service {
 public:
  explicit ModelService(Backend& backend) : backend_(backend) {}

  grpc::Status ImportModel(grpc::ServerContext* context, const v1::ImportModelRequest* request,
                           v1::ImportModelResponse* response) override {
    return Call(backend_.gate, *context, "ImportModel", Role::kTrain)
        .Serve(response->mutable_model(), [&] { return backend_.catalog.Import(*request); });
  }

  grpc::Status ExportModel(grpc::ServerContext* context, const v1::ExportModelRequest* request,
                           v1::ExportModelResponse* response) override {
    return Call(backend_.gate, *context, "ExportModel", Role::kDetect).Serve([&]() -> absl::Status {
      CASCADE_ASSIGN_OR_RETURN(ModelFile file, backend_.catalog.Export(request->name()));
      *response->mutable_model() = file.facts;
      response->set_xml(std::move(file.xml));
      return absl::OkStatus();
    });
  }

  grpc::Status GetModel(grpc::ServerContext* context, const v1::GetModelRequest* request,
                        v1::GetModelResponse* response) override {
    return Call(backend_.gate, *context, "GetModel", Role::kDetect).Serve(response, [&] {
      return backend_.catalog.GetMeasured(request->name());
    });
  }

  grpc::Status ListModels(grpc::ServerContext* context, const v1::ListModelsRequest* request,
                          v1::ListModelsResponse* response) override {
    return Call(backend_.gate, *context, "ListModels", Role::kDetect).Serve(response, [&] {
      return backend_.catalog.List(*request);
    });
  }

  grpc::Status DeleteModel(grpc::ServerContext* context, const v1::DeleteModelRequest* request,
                           v1::DeleteModelResponse* /*response*/) override {
    return Call(backend_.gate, *context, "DeleteModel", Role::kAdmin).Serve([&] {
      return backend_.catalog.Delete(request->name());
    });
  }

  grpc::Status SetAlias(grpc::ServerContext* context, const v1::SetAliasRequest* request,
                        v1::SetAliasResponse* response) override {
    return Call(backend_.gate, *context, "SetAlias", Role::kAdmin)
        .Serve(response->mutable_model(),
               [&] { return backend_.catalog.SetAlias(request->name(), request->alias()); });
  }

  grpc::Status DeleteAlias(grpc::ServerContext* context, const v1::DeleteAliasRequest* request,
                           v1::DeleteAliasResponse* /*response*/) override {
    return Call(backend_.gate, *context, "DeleteAlias", Role::kAdmin).Serve([&] {
      return backend_.catalog.DeleteAlias(request->name());
    });
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeModelService(Backend& backend) {
  return std::make_unique<ModelService>(backend);
}

}  // namespace cascade::server
