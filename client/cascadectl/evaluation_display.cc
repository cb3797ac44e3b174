#include "cascadectl/evaluation_display.h"

#include <algorithm>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/wire/json.h"
#include "cascadectl/output.h"

namespace cascade::cli {
namespace {

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

using Column = std::vector<std::pair<std::string, std::string>>;

void AddPoint(Column& column, const std::string& title, const v1::OperatingPoint& point,
              bool known) {
  const Column rows = {
      {title, absl::StrFormat("%.4g", point.threshold())},
      {"  precision", Percent(point.precision())},
      {"  recall", Percent(point.recall())},
      {"  F1", absl::StrFormat("%.3f", point.f1())},
      {"  false alarms per image", absl::StrFormat("%.2f", point.false_alarms_per_image())}};
  for (const auto& [name, value] : rows) column.emplace_back(name, known ? value : "-");
}

Column ColumnOf(const v1::EvaluationReport& report, bool with_own_threshold) {
  const v1::EvaluationFigures& figures = report.figures();
  Column column = {{"model", report.model()},
                   {"images", absl::StrCat(figures.images())},
                   {"objects", absl::StrCat(figures.objects())},
                   {"average precision", absl::StrFormat("%.4f", figures.average_precision())},
                   {"equal-error recall", Percent(figures.equal_error_recall())},
                   {"highest recall", Percent(figures.all().recall())},
                   {"  false alarms per image",
                    absl::StrFormat("%.2f", figures.all().false_alarms_per_image())}};
  AddPoint(column, "threshold of the best F1", figures.best_f1(), figures.has_best_f1());
  if (with_own_threshold) {
    AddPoint(column, "the model's own threshold", report.at_model_threshold(),
             report.has_at_model_threshold());
  }
  return column;
}

}  // namespace

void PrintEvaluations(std::span<const v1::Job> jobs) {
  const bool with_own_threshold = std::ranges::any_of(
      jobs, [](const v1::Job& job) { return job.evaluation_report().has_at_model_threshold(); });
  Table table;
  for (const v1::Job& job : jobs) {
    const Column column = ColumnOf(job.evaluation_report(), with_own_threshold);
    for (size_t row = 0; row < column.size(); ++row) {
      if (row == table.size()) table.push_back({column[row].first});
      table[row].push_back(column[row].second);
    }
    for (const std::string& warning : job.evaluation_report().warnings())
      Note("warning: " + warning);
  }
  PrintTable(table);
}

std::string EvaluationJson(const v1::Job& job) {
  // The report, with its figures moved up to where a script looks first.
  v1::EvaluationReport rest = job.evaluation_report();
  rest.clear_figures();
  std::string figures = wire::MessageJson(job.evaluation_report().figures());
  figures.back() = ',';
  return absl::StrCat(figures, "\"job\":\"", job.name(), "\",", wire::MessageJson(rest).substr(1));
}

}  // namespace cascade::cli
