#include "cascade/v1/dataset.grpc.pb.h"
#include "server/rpc/call.h"
#include "server/rpc/services.h"

namespace cascade::server {
namespace {

class DatasetService final : public v1::DatasetService::Service {
 public:
  explicit DatasetService(Backend& backend) : backend_(backend) {}

  grpc::Status FindMissingChunks(grpc::ServerContext* context,
                                 const v1::FindMissingChunksRequest* request,
                                 v1::FindMissingChunksResponse* response) override {
    return Call(backend_.gate, *context, "FindMissingChunks", Role::kTrain).Serve(response, [&] {
      return backend_.datasets.FindMissing(*request);
    });
  }

  grpc::Status PutChunks(grpc::ServerContext* context, const v1::PutChunksRequest* request,
                         v1::PutChunksResponse* /*response*/) override {
    return Call(backend_.gate, *context, "PutChunks", Role::kTrain).Serve([&] {
      return backend_.datasets.Put(*request);
    });
  }

  grpc::Status CreateDataset(grpc::ServerContext* context, const v1::CreateDatasetRequest* request,
                             v1::CreateDatasetResponse* response) override {
    return Call(backend_.gate, *context, "CreateDataset", Role::kTrain)
        .Serve(response->mutable_dataset(), [&] { return backend_.datasets.Create(*request); });
  }

  grpc::Status GetDataset(grpc::ServerContext* context, const v1::GetDatasetRequest* request,
                          v1::GetDatasetResponse* response) override {
    return Call(backend_.gate, *context, "GetDataset", Role::kTrain)
        .Serve(response->mutable_dataset(), [&] { return backend_.datasets.Get(request->name()); });
  }

  grpc::Status ListDatasets(grpc::ServerContext* context, const v1::ListDatasetsRequest* request,
                            v1::ListDatasetsResponse* response) override {
    return Call(backend_.gate, *context, "ListDatasets", Role::kTrain).Serve(response, [&] {
      return backend_.datasets.List(*request);
    });
  }

  grpc::Status DeleteDataset(grpc::ServerContext* context, const v1::DeleteDatasetRequest* request,
                             v1::DeleteDatasetResponse* /*response*/) override {
    return Call(backend_.gate, *context, "DeleteDataset", Role::kAdmin).Serve([&] {
      return backend_.datasets.Delete(request->name());
    });
  }

 private:
  Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeDatasetService(Backend& backend) {
  return std::make_unique<DatasetService>(backend);
}

}  // namespace cascade::server
