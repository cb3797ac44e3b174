#include "cascade/train/train.h"

#include <span>

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/client/training.h"
#include "cascade/wire/names.h"
#include "cascade/wire/training.h"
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
  std::optional<std::string> from;
  TrainOptions options;
  // Sets in `options` once more what the user typed, so that it can be laid over --from's.
  std::vector<std::function<absl::Status()>> typed_options;
  bool detach = false;
};

absl::Status CheckUsage(const Values& values) {
  if (!values.dataset.empty() && (NamesFiles(values.sources) || values.from)) {
    return UsageError("--dataset takes the place of --data, --positives, --negatives and --from");
  }
  return AsUsageError(wire::CheckModelName(values.name));
}

// Takes the dataset and the options of the job that trained `from`.
absl::Status Inherit(const client::Client& client, Values& values) {
  CASCADE_ASSIGN_OR_RETURN(const v1::Job earlier, client::JobOfModel(client, *values.from));
  values.dataset = earlier.dataset();
  CASCADE_ASSIGN_OR_RETURN(values.options, wire::FromProto(earlier.options()));
  for (const auto& set : values.typed_options) CASCADE_RETURN_IF_ERROR(set());
  if (values.sources.label.empty()) values.sources.label = values.options.label;
  return absl::OkStatus();
}

absl::Status Run(Values& values, Session& session) {
  CASCADE_RETURN_IF_ERROR(CheckUsage(values));
  CASCADE_ASSIGN_OR_RETURN(const client::Client client, session.Connect());
  if (values.from) CASCADE_RETURN_IF_ERROR(Inherit(client, values));
  TrainOptions& options = values.options;
  options.label = values.sources.label;
  CASCADE_RETURN_IF_ERROR(AsUsageError(ValidateTrainOptions(options)));
  std::string dataset = values.dataset;
  if (dataset.empty() || NamesFiles(values.sources)) {
    CASCADE_ASSIGN_OR_RETURN(const LoadedDataset loaded, LoadAndWarn(values.sources));
    if (!loaded.label.empty()) options.label = loaded.label;
    // Added files need not be enough by themselves; the server checks the whole.
    if (!values.from) CASCADE_RETURN_IF_ERROR(CheckTraining(loaded.dataset, options));
    CASCADE_ASSIGN_OR_RETURN(const auto uploaded,
                             UploadWithProgress(client, loaded.dataset, {}, dataset));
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
  command.Flag("--from", "MODEL", values.from,
               "Improve this model: add to its data, and keep its options unless flags set them");
  command.Switch("--detach", values.detach, "Print the job's number and leave it running");
  const size_t first_option = command.arguments.size();
  AddTrainFlags(command, values.options);
  for (Argument& option : std::span(command.arguments).subspan(first_option)) {
    option.parse = [&values, parse = option.parse](const std::string& text) {
      values.typed_options.emplace_back([parse, text] { return parse(text); });
      return parse(text);
    };
  }
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
