#include "server/store/job_rows.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "cascade/dataset/text.h"
#include "cascade/model/xml.h"
#include "cascade/train/train.h"
#include "cascade/wire/names.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

absl::StatusOr<v1::Job> JobIn(const std::optional<Row>& row, const std::string& name) {
  if (row) return ParseStored<v1::Job>((*row)[0].bytes);
  return absl::NotFoundError(
      absl::StrCat("there is no job ", Quoted(name), ": see `cascadectl job list`"));
}

}  // namespace

int64_t JobId(const std::string& name) {
  int64_t id = 0;
  return absl::SimpleAtoi(name, &id) ? id : 0;
}

absl::StatusOr<v1::Job> FindJob(Transaction& sql, const std::string& name) {
  return JobIn(sql.First("SELECT message FROM jobs WHERE id = ?", {JobId(name)}), name);
}

absl::StatusOr<v1::Job> LockJob(Transaction& sql, const std::string& name) {
  return JobIn(sql.First("SELECT message FROM jobs WHERE id = ? FOR UPDATE", {JobId(name)}), name);
}

std::string FindCheckpoint(Transaction& sql, const std::string& name) {
  std::optional<Row> row = sql.First("SELECT bytes FROM checkpoints WHERE job = ?", {JobId(name)});
  return row ? std::move((*row)[0].bytes) : "";
}

void Publish(Transaction& sql, ModelFile model, v1::Job& job) {
  model.facts.set_name(job.model());
  model.facts.set_job(job.name());
  job.set_result(wire::VersionName(InsertModel(sql, model)));
}

void SaveMeasurement(Transaction& sql, const std::string& version, const std::string& sha256,
                     const v1::Job& job, const v1::EvaluationFigures& figures) {
  v1::Measurement measurement;
  *measurement.mutable_figures() = figures;
  measurement.set_job(job.name());
  measurement.set_dataset(job.dataset());
  measurement.set_held_back(!job.has_evaluation());
  sql.Run(
      "INSERT INTO measurements VALUES (?, ?, ?) "
      "ON CONFLICT (model) DO UPDATE SET sha256 = excluded.sha256, message = excluded.message",
      {version, sha256, Blob{measurement.SerializeAsString()}});
}

void EndJob(Transaction& sql, v1::JobState state, v1::Job& job) {
  job.set_state(state);
  job.clear_progress();
  *job.mutable_end_time() = Now(sql);
  sql.Run("DELETE FROM checkpoints WHERE job = ?", {JobId(job.name())});
}

void EndJobEarly(Transaction& sql, v1::JobState state, v1::Job& job) {
  if (const absl::StatusOr<Model> model = ModelOfCheckpoint(FindCheckpoint(sql, job.name()));
      model.ok() && !job.has_evaluation()) {
    ModelFile file{.xml = WriteModelXml(*model)};
    file.facts = DescribeModel(*model, file.xml);
    file.facts.set_partial(true);
    Publish(sql, std::move(file), job);
  }
  EndJob(sql, state, job);
}

}  // namespace cascade::server
