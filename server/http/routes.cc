#include "server/http/routes.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>

#include "cascade/base/status_macros.h"
#include "cascade/wire/json.h"
#include "cascade/wire/limits.h"
#include "cascade/wire/names.h"
#include "server/jobs/job_requests.h"

namespace cascade::server {
namespace {

using Reply = absl::StatusOr<HttpReply>;

template <class Message>
Reply Json(const absl::StatusOr<Message>& message) {
  if (!message.ok()) return message.status();
  return HttpReply{wire::MessageJson(*message) + "\n"};
}

// The replies of GetJob, CreateJob and CancelJob are alike.
Reply JobJson(absl::StatusOr<v1::Job> job) {
  v1::GetJobResponse response;
  CASCADE_ASSIGN_OR_RETURN(*response.mutable_job(), std::move(job));
  return Json<v1::GetJobResponse>(response);
}

template <class Request>
Reply List(auto& service, const HttpCall& call) {
  Request request;
  CASCADE_RETURN_IF_ERROR(ReadQuery(call.query, {&request}));
  return Json(service.List(request));
}

// A file in a model folder may have any name, and a header only plain characters.
std::string ForHeader(std::string names) {
  std::ranges::replace_if(
      names, [](char c) { return !absl::ascii_isgraph(c) || c == '"' || c == '\\'; }, '_');
  return names;
}

Reply Detect(Backend& backend, HttpCall& call) {
  v1::DetectRequest request;
  CASCADE_RETURN_IF_ERROR(ReadQuery(call.query, {request.mutable_options(), &request}));
  if (call.body.empty()) {
    return absl::InvalidArgumentError("send the image as the body: curl --data-binary @photo.jpg");
  }
  for (const absl::string_view model : absl::StrSplit(call.name, ',')) {
    request.add_models(std::string(model));
  }
  request.mutable_image()->set_encoded(std::move(call.body));
  CASCADE_ASSIGN_OR_RETURN(const auto response, backend.detector.Detect(request, call.stop));
  return HttpReply{
      .body = wire::DetectionsJson(response) + "\n",
      .headers = {{"X-Cascade-Models", ForHeader(absl::StrJoin(response.models(), ","))}}};
}

Reply ListModels(Backend& backend, HttpCall& call) {
  return List<v1::ListModelsRequest>(backend.catalog, call);
}

Reply GetModel(Backend& backend, HttpCall& call) {
  return Json(backend.catalog.GetMeasured(call.name));
}

Reply ExportModel(Backend& backend, HttpCall& call) {
  CASCADE_ASSIGN_OR_RETURN(ModelFile file, backend.catalog.Export(call.name));
  // Never as XML, which a browser would show, and whose scripts it would run.
  return HttpReply{
      std::move(file.xml),
      "application/octet-stream",
      {{"Content-Disposition", absl::StrCat("attachment; filename=\"",
                                            ForHeader(wire::VersionName(file.facts)), ".xml\"")}}};
}

Reply ListDatasets(Backend& backend, HttpCall& call) {
  return List<v1::ListDatasetsRequest>(backend.datasets, call);
}

Reply ListJobs(Backend& backend, HttpCall& call) {
  return List<v1::ListJobsRequest>(backend.jobs, call);
}

Reply GetJob(Backend& backend, HttpCall& call) { return JobJson(backend.jobs.Get(call.name)); }

Reply CancelJob(Backend& backend, HttpCall& call) {
  return JobJson(backend.jobs.Cancel(call.name));
}

Reply PostJob(Backend& backend, HttpCall& call) {
  v1::CreateJobRequest request;
  if (const auto read = google::protobuf::util::JsonStringToMessage(call.body, &request);
      !read.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the body is not a CreateJobRequest in JSON: ", std::string(read.message())));
  }
  return JobJson(CreateJob(request, backend.catalog, backend.datasets, backend.jobs));
}

Reply ServeMetrics(Backend& backend, HttpCall& /*call*/) {
  backend.ReadGauges();
  return HttpReply{backend.metrics.Text(), "text/plain; version=0.0.4; charset=utf-8"};
}

constexpr Route kRoutes[] = {
    {"POST", "/v1/models/*:detect", "Detect", Role::kDetect, Detect, wire::kMaxMessageBytes},
    {"GET", "/v1/models", "ListModels", Role::kDetect, ListModels},
    {"GET", "/v1/models/*", "GetModel", Role::kDetect, GetModel},
    {"GET", "/v1/models/*:export", "ExportModel", Role::kDetect, ExportModel},
    {"GET", "/v1/datasets", "ListDatasets", Role::kTrain, ListDatasets},
    {"GET", "/v1/jobs", "ListJobs", Role::kTrain, ListJobs},
    {"POST", "/v1/jobs", "CreateJob", Role::kTrain, PostJob, 1 << 20},
    {"GET", "/v1/jobs/*", "GetJob", Role::kTrain, GetJob},
    {"POST", "/v1/jobs/*:cancel", "CancelJob", Role::kTrain, CancelJob, 1 << 20},
    {"GET", "/metrics", "Metrics", Role::kDetect, ServeMetrics},
};

}  // namespace

bool Route::Matches(std::string_view requested, std::string& name) const {
  const size_t star = path.find('*');
  if (star == std::string_view::npos) return requested == path;
  if (requested.size() < path.size() || !requested.starts_with(path.substr(0, star)) ||
      !requested.ends_with(path.substr(star + 1))) {
    return false;
  }
  const std::string_view middle = requested.substr(star, requested.size() - path.size() + 1);
  if (middle.find_first_of("/:") != std::string_view::npos) return false;
  name = middle;
  return true;
}

std::span<const Route> Routes() { return kRoutes; }

}  // namespace cascade::server
