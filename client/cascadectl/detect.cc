#include <deque>
#include <future>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/wire/limits.h"
#include "cascadectl/command_list.h"
#include "cascadectl/detect_flags.h"
#include "cascadectl/detect_output.h"
#include "cascadectl/explain.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

namespace fs = std::filesystem;

struct Values {
  DetectFlags flags;
  fs::path draw;
  fs::path explain;
};

struct Outcome {
  absl::StatusOr<v1::DetectResponse> result;
  bool fatal = false;  // Every other image would fail in the same way.
};

Outcome DetectFile(const client::Client& client, v1::DetectRequest request, const fs::path& image,
                   const fs::path& drawing, const fs::path& panels) {
  absl::StatusOr<std::string> bytes = ReadFile(image, wire::kMaxMessageBytes);
  if (!bytes.ok()) return {bytes.status()};
  request.mutable_image()->set_encoded(*std::move(bytes));
  absl::StatusOr<v1::DetectResponse> response = client.Detect(request);
  if (const absl::Status& status = response.status(); !status.ok()) {
    return {status, absl::IsNotFound(status) || absl::IsUnavailable(status) ||
                        absl::IsUnauthenticated(status) || absl::IsPermissionDenied(status)};
  }
  if (!drawing.empty()) {
    const absl::Status drawn = Draw(request.image().encoded(), *response, drawing);
    if (!drawn.ok()) return {drawn};
  }
  if (!panels.empty()) {
    const absl::Status explained = Explain(request.image().encoded(), *response, panels);
    if (!explained.ok()) return {explained};
    response->clear_margin_maps();
  }
  return {std::move(response)};
}

absl::Status Run(const Values& values, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(v1::DetectRequest request, values.flags.ToRequest());
  if (!values.explain.empty()) CASCADE_RETURN_IF_ERROR(AskForMarginMap(request));
  CASCADE_ASSIGN_OR_RETURN(const auto images,
                           ExpandFolders(values.flags.images, {values.draw, values.explain}));
  const std::vector<fs::path> drawings = values.draw.empty() ? std::vector<fs::path>(images.size())
                                                             : PlanDrawings(images, values.draw);
  const std::vector<fs::path> panels = values.explain.empty() ? std::vector<fs::path>(images.size())
                                                              : PlanPanels(images, values.explain);
  CASCADE_ASSIGN_OR_RETURN(const client::Client client, session.Connect());

  // The oldest is printed while the later ones keep the server's threads busy.
  std::deque<std::future<Outcome>> in_flight;
  size_t failures = 0;
  for (size_t i = 0, sent = 0; i < images.size(); ++i) {
    for (; sent < std::min(images.size(), i + values.flags.parallel); ++sent) {
      in_flight.push_back(std::async(std::launch::async, [&, sent] {
        return DetectFile(client, request, images[sent].path, drawings[sent], panels[sent]);
      }));
    }
    const auto [result, fatal] = in_flight.front().get();
    in_flight.pop_front();
    if (session.json()) Print(ResultJson(images[i].path, result));
    if (fatal) return result.status();
    if (!result.ok()) {
      if (images.size() == 1) return AboutFile(images[i].path, result.status());
      Note(std::string(AboutFile(images[i].path, result.status()).message()));
      ++failures;
    } else if (!session.json()) {
      PrintResult(images[i].path, *result);
      if (!drawings[i].empty()) Print("  drawn in " + drawings[i].native());
      if (!panels[i].empty()) Print("  explained in " + panels[i].native());
    }
  }
  if (failures == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat(failures, " of ", images.size(), " images failed"));
}

}  // namespace

void AddDetect(Commands& commands) {
  Command command{"detect", "Find objects in images"};
  Values& values = command.Runs(Run);
  values.flags.AddTo(command);
  command.Flag("--draw", "DIR", values.draw, "Save each image there with its boxes drawn");
  command.Flag("--explain", "DIR", values.explain,
               "Save four panels for each image there: input, margin map, thresholded map, boxes");
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
