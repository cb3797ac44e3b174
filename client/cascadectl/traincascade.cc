#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <system_error>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/client/training.h"
#include "cascade/dataset/files.h"
#include "cascade/train/train.h"
#include "cascade/wire/names.h"
#include "cascadectl/command_list.h"
#include "cascadectl/job_display.h"
#include "cascadectl/opencv_flags.h"
#include "cascadectl/output.h"
#include "cascadectl/sample_making.h"
#include "cascadectl/session.h"
#include "cascadectl/upload_display.h"

namespace cascade::cli {
namespace {

namespace fs = std::filesystem;

enum class StageType { kBoost };

struct Values {
  std::vector<std::string> words;
  std::string name = "traincascade";
  fs::path folder;
  fs::path vec;
  fs::path backgrounds;
  // OpenCV's defaults.
  TrainOptions options = {.features = FeatureFamily::kHaar,
                          .window = Size{24, 24},
                          .positives = 2000,
                          .negatives = 1000,
                          .stages = 20,
                          .augmentation = Augmentation::kNone,
                          .mirror = false,
                          .hold_back = 0};
  bool base_format = false;
  StageType stage_type = StageType::kBoost;
  std::string unused;
};

std::vector<Argument> OpenCvFlags(Values& values) {
  TrainOptions& options = values.options;
  Command flags;
  flags.Flag("-data", "DIR", values.folder, "Where cascade.xml is written").required = true;
  flags.Flag("-vec", "FILE", values.vec, "The positives").required = true;
  flags.Flag("-bg", "FILE", values.backgrounds, "A list or a folder of backgrounds").required =
      true;
  flags.Flag("-numPos", "N", options.positives, "Default: 2000, or all that there are");
  flags.Flag("-numNeg", "N", options.negatives, "Default: 1000");
  flags.Flag("-numStages", "N", options.stages, "Default: 20");
  flags.Flag("-acceptanceRatioBreakValue", "F", options.acceptance_ratio_break, "Default: none");
  flags.Choice<FeatureFamily>("-featureType", {"HAAR", "LBP", "HOG"}, options.features,
                              "Default: HAAR. HOG is refused");
  flags.Flag("-w", "N", options.window->width, "Default: 24");
  flags.Flag("-h", "N", options.window->height, "Default: 24");
  flags.Choice<Loss>("-bt", {"DAB", "RAB", "LB", "GAB"}, options.loss, "Default: GAB");
  flags.Flag("-minHitRate", "F", options.min_hit_rate, "Default: 0.995");
  flags.Flag("-maxFalseAlarmRate", "F", options.max_false_alarm_rate, "Default: 0.5");
  flags.Flag("-weightTrimRate", "F", options.weight_trim_rate, "Default: 0.95");
  flags.Flag("-maxDepth", "N", options.max_depth, "Default: 1");
  flags.Flag("-maxWeakCount", "N", options.max_weak_count, "Default: 100");
  flags.Choice<HaarMode>("-mode", {"BASIC", "CORE", "ALL"}, options.haar_mode, "Default: BASIC");
  flags.Choice<StageType>("-stageType", {"BOOST"}, values.stage_type, "The only type");
  flags.Flag("-precalcValBufSize", "N", values.unused, "No effect; see --memory");
  flags.Flag("-precalcIdxBufSize", "N", values.unused, "No effect; see --memory");
  flags.Flag("-numThreads", "N", values.unused, "No effect; the server sets its threads");
  // Of opencv_haartraining; they live on in scripts, since opencv_traincascade skips them.
  flags.Flag("-mem", "N", values.unused, "No effect");
  flags.Flag("-sym", "", values.unused, "No effect");
  flags.Flag("-nonsym", "", values.unused, "No effect");
  flags.Switch("-baseFormatSave", values.base_format, "Refused");
  return flags.arguments;
}

absl::Status ReadFlags(Values& values) {
  CASCADE_RETURN_IF_ERROR(ParseOpenCvFlags(OpenCvFlags(values), values.words));
  if (values.base_format) {
    return UsageError(
        "-baseFormatSave asks for the format of OpenCV 1, which is not written. Leave it out: "
        "cv::CascadeClassifier loads the default format");
  }
  TrainOptions& options = values.options;
  // OpenCV turns these two off with values outside their range.
  options.acceptance_ratio_break = std::max(options.acceptance_ratio_break, 0.0);
  if (options.weight_trim_rate == 0) options.weight_trim_rate = 1;
  absl::Status status = wire::CheckModelName(values.name);
  status.Update(ValidateTrainOptions(options));
  return status.ok() ? status : UsageError(std::string(status.message()));
}

absl::Status PrepareFolder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (error) return AboutFile(folder, absl::InvalidArgumentError(error.message()));
  if (fs::exists(folder / "params.xml", error) || fs::exists(folder / "stage0.xml", error)) {
    Note(absl::StrCat("The stages of an earlier run in ", folder.native(),
                      " are left alone and not resumed."));
  }
  return absl::OkStatus();
}

// An earlier model stays whole should the disk be full.
absl::Status ReplaceFile(const fs::path& path, const std::string& bytes) {
  const fs::path draft = path.native() + ".part";
  std::error_code error;
  absl::Status status = WriteFile(draft, bytes);
  if (status.ok()) fs::rename(draft, path, error);
  if (error) status = absl::InvalidArgumentError(error.message());
  fs::remove(draft, error);
  return status.ok() ? status : AboutFile(path, status);
}

// In the words of opencv_traincascade, which scripts look for.
void PrintStage(int index, const v1::StageReport& stage, int seconds_so_far) {
  constexpr char kRule[] = "+----+---------+---------+";
  Print("");
  Print(absl::StrFormat("===== TRAINING %d-stage =====", index));
  Print("<BEGIN");
  Print(absl::StrFormat("POS count : consumed   %d : %d", stage.positives_kept(),
                        stage.positives_consumed()));
  Print(absl::StrFormat("NEG count : acceptanceRatio    %d : %g", stage.negatives(),
                        stage.acceptance_ratio()));
  for (const char* line : {kRule, "|  N |    HR   |    FA   |", kRule}) Print(line);
  int trees = 0;
  for (const v1::RoundReport& round : stage.rounds()) {
    Print(absl::StrFormat("|%4d|%9g|%9g|", ++trees, round.hit_rate(), round.false_alarm_rate()));
    Print(kRule);
  }
  Print("END>");
  Print(absl::StrFormat("Training until now has taken %d days %d hours %d minutes %d seconds.",
                        seconds_so_far / 86400, seconds_so_far / 3600 % 24,
                        seconds_so_far / 60 % 60, seconds_so_far % 60));
}

absl::StatusOr<v1::Job> Follow(const client::Client& client, const std::string& job, bool json) {
  ProgressLine line;
  int stages = 0;
  int warnings = 0;
  double seconds = 0;
  return client::AwaitJob(client, job, [&](const v1::Job& now) {
    const v1::TrainingReport& report = now.report();
    for (; !json && stages < report.stages_size(); ++stages) {
      seconds += report.stages(stages).seconds();
      PrintStage(stages, report.stages(stages), static_cast<int>(seconds));
    }
    while (warnings < report.warnings_size()) Note("warning: " + report.warnings(warnings++));
    if (!now.has_end_time()) line.Show(DescribeProgress(now));
  });
}

absl::Status Run(const Values& given, Session& session) {
  Values values = given;
  CASCADE_RETURN_IF_ERROR(ReadFlags(values));
  CASCADE_ASSIGN_OR_RETURN(const client::Client client, session.Connect());
  CASCADE_RETURN_IF_ERROR(LoadVec(values.vec, *values.options.window).status());
  CASCADE_ASSIGN_OR_RETURN(LoadedDataset loaded, LoadAndWarn({.negatives = {values.backgrounds}}));
  // Whatever its name ends in.
  loaded.dataset.items.push_back({values.vec, ItemKind::kVec});
  CASCADE_RETURN_IF_ERROR(CheckTraining(loaded.dataset, values.options));
  CASCADE_RETURN_IF_ERROR(PrepareFolder(values.folder));
  CASCADE_ASSIGN_OR_RETURN(const auto dataset, UploadWithProgress(client, loaded.dataset));
  CASCADE_ASSIGN_OR_RETURN(const v1::Job started,
                           client::StartJob(client, values.name, dataset.name(), values.options));
  Note(absl::StrCat("Job ", started.name(), " runs on the server, also after Ctrl-C: see ",
                    "`cascadectl job cancel ", started.name(), "`"));

  CASCADE_ASSIGN_OR_RETURN(const v1::Job job, Follow(client, started.name(), session.json()));
  if (session.json()) PrintJson(job);
  CASCADE_RETURN_IF_ERROR(client::JobOutcome(job));
  CASCADE_ASSIGN_OR_RETURN(const std::string xml, client::ExportModelXml(client, job.result()));
  const fs::path file = values.folder / "cascade.xml";
  CASCADE_RETURN_IF_ERROR(ReplaceFile(file, xml));
  if (!session.json()) Print(job.report().stop_message());
  Note(absl::StrCat("Wrote ", file.native(), ". The server has it as ", job.result(), "."));
  return absl::OkStatus();
}

}  // namespace

void AddTraincascade(Commands& commands) {
  Command command{"traincascade", "Train on the server with the flags of opencv_traincascade"};
  Values& values = command.Runs(Run);
  command.rest = &values.words;
  command.Flag("--name", "NAME", values.name, "The model on the server. Default: traincascade");
  command.Flag("--seed", "N", values.options.seed,
               "The same seed gives the same model. Default: 1");
  command.Flag("--memory", "MIB", values.options.memory_mib, "The job's memory budget");
  command.footer = DescribeOpenCvFlags(OpenCvFlags(values));
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
