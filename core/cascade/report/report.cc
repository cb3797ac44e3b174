#include "cascade/report/report.h"

#include <algorithm>
#include <functional>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/report/html.h"
#include "cascade/report/sections.h"

namespace cascade {
namespace {

using html::Escaped;
using html::Percent;

std::string Section(const std::string& title, const std::string& content) {
  return absl::StrCat("<section><h3>", title, "</h3>\n", content, "</section>\n");
}

std::string Counted(int64_t count, const char* noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string NameWithKey(const Report& report, size_t index) {
  return absl::StrCat("<span class='key' style='background:", html::SeriesColour(index),
                      "'></span>", Escaped(report.models[index].name));
}

std::string RuleSentence(const MatchOptions& match) {
  switch (match.rule) {
    case MatchRule::kIou:
      return absl::StrFormat("its IoU with an object is %g or more", match.min_iou);
    case MatchRule::kCentre:
      return "its centre is within half an object's size of that object's, and its sides within a "
             "factor of 1.5";
    case MatchRule::kUiuc:
      return "it meets the rule of the UIUC car set";
  }
  return "";
}

// A column for each model.
std::string FigureTable(const Report& report) {
  html::Rows rows = {{""}};
  for (size_t i = 0; i < report.models.size(); ++i) rows[0].push_back(NameWithKey(report, i));
  const auto add = [&](const std::string& title,
                       const std::function<std::string(const Evaluation&)>& cell) {
    rows.push_back({title});
    for (const ReportedModel& model : report.models) rows.back().push_back(cell(model.evaluation));
  };
  const auto add_point = [&](const char* title, auto point_of) {
    const auto row = [&](const std::string& name, auto cell) {
      add(name, [&](const Evaluation& e) { return point_of(e) ? cell(*point_of(e)) : "–"; });
    };
    using Point = const OperatingPoint&;
    row(title, [](Point p) { return absl::StrFormat("%.4g", p.threshold); });
    row("&emsp;precision", [](Point p) { return Percent(p.precision); });
    row("&emsp;recall", [](Point p) { return Percent(p.recall); });
    row("&emsp;F1", [](Point p) { return absl::StrFormat("%.3f", p.f1); });
    row("&emsp;false alarms a photo",
        [](Point p) { return absl::StrFormat("%.2f", p.false_alarms_per_image); });
  };
  add("<b>Average precision</b>", [](const Evaluation& e) {
    return absl::StrFormat("<b>%.3f</b>", e.figures.average_precision);
  });
  add("Equal-error recall",
      [](const Evaluation& e) { return Percent(e.figures.equal_error_recall); });
  add("Highest recall", [](const Evaluation& e) { return Percent(e.figures.all.recall); });
  add_point("Threshold of the best F1 (●)", [](const Evaluation& e) { return e.figures.best_f1; });
  if (std::ranges::any_of(report.models, [](const ReportedModel& model) {
        return model.evaluation.at_model_threshold.has_value();
      })) {
    add_point("The model's own threshold",
              [](const Evaluation& e) { return e.at_model_threshold; });
  }
  return html::Table(rows);
}

html::Rows ModelStages(const Model& model) {
  html::Rows rows = {{"Stage", "Trees", "Splits", "Threshold"}};
  for (const Stage& stage : model.spec().stages) {
    size_t splits = 0;
    for (const Tree& tree : stage.trees) splits += tree.nodes.size();
    rows.push_back({absl::StrCat(rows.size() - 1), absl::StrCat(stage.trees.size()),
                    absl::StrCat(splits), absl::StrFormat("%.3f", stage.threshold)});
  }
  return rows;
}

html::Rows TrainedStages(std::span<const StageReport> stages) {
  html::Rows rows = {{"Stage", "Trees", "Positives", "Negatives", "Background that reached it",
                      "Hit rate", "False-alarm rate"}};
  for (const StageReport& stage : stages) {
    const RoundReport rates = stage.rounds.empty() ? RoundReport() : stage.rounds.back();
    rows.push_back({absl::StrCat(rows.size() - 1), absl::StrCat(stage.rounds.size()),
                    absl::StrCat(stage.positives_kept), absl::StrCat(stage.negatives),
                    absl::StrFormat("%.3g", stage.acceptance_ratio), Percent(rates.hit_rate),
                    Percent(rates.false_alarm_rate)});
  }
  return rows;
}

std::string StageTables(const ReportedModel& reported) {
  const bool soft = IsSoft(reported.model.family());
  std::string thresholds = absl::StrCat(
      soft ? "<p>A window's sum runs on through these stages, and must reach each threshold.</p>"
           : "<p>A window must pass every stage.</p>",
      html::Table(ModelStages(reported.model)));
  if (reported.training.empty()) return thresholds;
  return absl::StrCat(
      "<p>", soft ? "Each stage of training boosted a new model, of which the last is kept. " : "",
      "The rates are on each stage's own training samples.</p>",
      html::Table(TrainedStages(reported.training)),
      "<details><summary>The model's thresholds</summary>", thresholds, "</details>");
}

absl::StatusOr<std::string> Mistakes(const Evaluation& evaluation, const Dataset& dataset,
                                     const ItemReader& read) {
  const EvalFigures& figures = evaluation.figures;
  const OperatingPoint best = figures.best_f1.value_or(OperatingPoint());
  CASCADE_ASSIGN_OR_RETURN(const std::string misses,
                           html::MistakeGallery(evaluation.misses, true, dataset, read));
  CASCADE_ASSIGN_OR_RETURN(const std::string alarms,
                           html::MistakeGallery(evaluation.false_alarms, false, dataset, read));
  return Section(
             "Worst misses",
             evaluation.misses.empty()
                 ? "<p>None: the threshold of the best F1 finds every object.</p>"
                 : absl::StrFormat(
                       "<p>In yellow. The threshold of the best F1 misses %d of %d objects.</p>%s",
                       figures.objects - best.correct, figures.objects, misses)) +
         Section("Worst false alarms",
                 evaluation.false_alarms.empty()
                     ? "<p>None, at any threshold.</p>"
                     : absl::StrFormat(
                           "<p>In red; labelled objects are green and ignored regions grey. The "
                           "threshold of the best F1 keeps %d of %d.</p>%s",
                           best.false_alarms, figures.all.false_alarms, alarms));
}

absl::StatusOr<std::string> ModelPart(const Report& report, size_t index, const Dataset& dataset,
                                      const ItemReader& read) {
  constexpr const char* kFamilies[] = {"Haar features", "LBP features", "HOG features", "Patches",
                                       "Channel features"};
  static_assert(std::size(kFamilies) == std::variant_size_v<Features>);
  const ReportedModel& reported = report.models[index];
  const Model& model = reported.model;
  const char* family = kFamilies[static_cast<int>(model.family())];
  std::string part =
      absl::StrFormat("<h2>%s</h2>\n<p>%s in a window of %d×%d.</p>\n", NameWithKey(report, index),
                      family, model.window().width, model.window().height);
  for (const std::string& warning : reported.evaluation.warnings) {
    absl::StrAppend(&part, "<section class='warning'>", Escaped(warning), "</section>\n");
  }
  CASCADE_ASSIGN_OR_RETURN(const std::string mistakes,
                           Mistakes(reported.evaluation, dataset, read));
  CASCADE_ASSIGN_OR_RETURN(const std::string features,
                           html::FeatureGallery(model, absl::StrCat("mean", index), dataset, read));
  return absl::StrCat(part, mistakes, Section(absl::StrCat(family, " that it chose"), features),
                      Section("Stages", StageTables(reported)));
}

}  // namespace

absl::StatusOr<std::string> RenderReport(const Report& report, const Dataset& dataset,
                                         const ItemReader& read) {
  if (report.models.empty()) return absl::InvalidArgumentError("a report needs a model");
  const EvalFigures& figures = report.models[0].evaluation.figures;
  std::string page = absl::StrFormat(
      "<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
      "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<meta http-equiv='Content-Security-Policy' "
      "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
      "<title>Evaluation on %s</title>\n<style>%s</style></head>\n<body><h1>Evaluation</h1>\n"
      "<p>%s in %s of <b>%s</b>. A box is correct if %s.</p>\n"
      "<section class='summary'>%s%s</section>\n",
      Escaped(report.data), html::kStyle, Counted(figures.objects, "object"),
      Counted(figures.images, "photo"), Escaped(report.data), RuleSentence(report.match),
      html::CurvePlot(report.models), FigureTable(report));
  for (size_t i = 0; i < report.models.size(); ++i) {
    CASCADE_ASSIGN_OR_RETURN(const std::string part, ModelPart(report, i, dataset, read));
    page += part;
  }
  return page + "</body></html>\n";
}

}  // namespace cascade
