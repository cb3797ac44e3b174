#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascadectl/command_list.h"
#include "cascadectl/job_display.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

using client::Client;
using client::Named;

absl::Status List(Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  Table table = {{"JOB", "STATE", "MODEL", "STAGES", "DATASET", "CREATED"}};
  CASCADE_RETURN_IF_ERROR(ForEachPage(client, &Client::ListJobs, [&](const auto& page) {
    for (const v1::Job& job : page.jobs()) {
      if (session.json()) PrintJson(job);
      table.push_back(
          {job.name(), StateName(job), job.result().empty() ? job.model() : job.result(),
           job.has_evaluation() ? "evaluation" : absl::StrCat(job.report().stages_size()),
           job.dataset(), FormatTime(job.create_time())});
    }
  }));
  if (!session.json()) PrintTable(table);
  return absl::OkStatus();
}

absl::Status Show(const std::string& name, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_ASSIGN_OR_RETURN(const auto response, client.GetJob(Named<v1::GetJobRequest>(name)));
  session.json() ? PrintJson(response.job()) : PrintJob(response.job());
  return absl::OkStatus();
}

absl::Status Watch(const std::string& name, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  return FollowJob(client, name, session.json());
}

absl::Status Cancel(const std::string& name, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_ASSIGN_OR_RETURN(const auto response,
                           client.CancelJob(Named<v1::CancelJobRequest>(name)));
  const v1::Job& job = response.job();
  if (session.json()) {
    PrintJson(job);
  } else if (job.state() != v1::JOB_STATE_CANCELLED) {
    Print(absl::StrCat("Job ", job.name(), " had ", StateName(job), " already"));
  } else {
    Print(absl::StrCat("Cancelled job ", job.name(),
                       job.result().empty() ? "" : "; its finished stages are served as ",
                       job.result()));
  }
  return absl::OkStatus();
}

absl::Status Delete(const std::string& name, Session& session) {
  CASCADE_ASSIGN_OR_RETURN(const Client client, session.Connect());
  CASCADE_RETURN_IF_ERROR(client.DeleteJob(Named<v1::DeleteJobRequest>(name)));
  PrintDeleted("job", name, session.json());
  return absl::OkStatus();
}

}  // namespace

void AddJob(Commands& commands) {
  const auto add = [&](const char* name, const char* summary, auto run) {
    Command& command = commands.emplace_back(Command{name, summary});
    command.Positional("JOB", command.Runs(run), "Its number in `job list`");
  };
  commands.push_back({"job list", "List the jobs, newest first", List});
  add("job show", "Describe a job and its stages", Show);
  add("job watch", "Follow a job until it ends", Watch);
  add("job cancel", "End a job, and serve the stages that it has finished", Cancel);
  add("job delete", "Forget a job that has ended", Delete);
}

}  // namespace cascade::cli
