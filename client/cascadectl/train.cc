#include "cascade/train/train.h"

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/client/training.h"
#include "cascade/wire/names.h"
#include "cascadectl/command_list.h"
#include "cascadectl/job_display.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"
#include "cascadectl/train_flags.h"
#include "cascadectl/upload_display.h"

namespace cascade::cli {
namespace {

struct Values {
  std::string name;
  DatasetSources sources;
  std::string dataset;
  TrainOptions options;
  bool detach = false;
};

absl::Status CheckUsage(const Values& values) {
  const DatasetSources& sources = values.sources;
  if (!values.dataset.empty() &&
      !(sources.data.empty() && sources.positives.empty() && sources.negatives.empty())) {
    return UsageError("--dataset takes the place of --data, --positives and --negatives");
  }
  absl::Status status = wire::CheckModelName(values.name);
  status.Update(ValidateTrainOptions(values.options));
  return AsUsageError(status);
}

absl::Status Run(const Values& values, Session& session) {
  CASCADE_RETURN_IF_ERROR(CheckUsage(values));
  CASCADE_ASSIGN_OR_RETURN(const client::Client client, session.Connect());
  TrainOptions options = values.options;
  options.label = values.sources.label;
  std::string dataset = values.dataset;
  if (dataset.empty()) {
    CASCADE_ASSIGN_OR_RETURN(const LoadedDataset loaded, LoadAndWarn(values.sources));
    if (!loaded.label.empty()) options.label = loaded.label;
    CASCADE_RETURN_IF_ERROR(CheckTraining(loaded.dataset, options));
    CASCADE_ASSIGN_OR_RETURN(const auto uploaded, UploadWithProgress(client, loaded.dataset));
    dataset = uploaded.name();
  }
  CASCADE_ASSIGN_OR_RETURN(const v1::Job job,
                           client::StartJob(client, values.name, dataset, options));
  Note(absl::StrCat("Job ", job.name(), " runs on the server",
                    values.detach ? "" : ", also after Ctrl-C", ": see `cascadectl job watch ",
                    job.name(), "` and `job cancel ", job.name(), "`"));
  if (!values.detach) return FollowJob(client, job.name(), session.json());
  session.json() ? PrintJson(job) : Print(job.name());
  return absl::OkStatus();
}

}  // namespace

void AddTrain(Commands& commands) {
  Command command{"train", "Upload examples, train a model on the server and serve it"};
  Values& values = command.Runs(Run);
  command.Positional("NAME", values.name, "The model, of which this makes the next version");
  AddSourceFlags(command, values.sources);
  command.Flag("--dataset", "NAME", values.dataset, "Data that is on the server already");
  command.Switch("--detach", values.detach, "Print the job's number and leave it running");
  AddTrainFlags(command, values.options);
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
