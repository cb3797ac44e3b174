#include "cascade/wire/evaluation.h"

#include "cascade/wire/detection.h"
#include "cascade/wire/geometry.h"
#include "cascade/wire/text.h"

namespace cascade::wire {
namespace {

v1::OperatingPoint WritePoint(const OperatingPoint& point) {
  v1::OperatingPoint message;
  message.set_threshold(point.threshold);
  message.set_correct(point.correct);
  message.set_false_alarms(point.false_alarms);
  message.set_precision(point.precision);
  message.set_recall(point.recall);
  message.set_f1(point.f1);
  message.set_false_alarms_per_image(point.false_alarms_per_image);
  return message;
}

OperatingPoint ReadPoint(const v1::OperatingPoint& message) {
  return {.threshold = message.threshold(),
          .correct = message.correct(),
          .false_alarms = message.false_alarms(),
          .precision = message.precision(),
          .recall = message.recall(),
          .f1 = message.f1(),
          .false_alarms_per_image = message.false_alarms_per_image()};
}

v1::Mistake WriteMistake(const Mistake& mistake, const Dataset& dataset) {
  v1::Mistake message;
  message.set_item(mistake.item);
  message.set_image(ValidUtf8(dataset.items[mistake.item].name));
  *message.mutable_box() = ToProto(mistake.box);
  if (mistake.score) message.set_score(*mistake.score);
  return message;
}

Mistake ReadMistake(const v1::Mistake& message) {
  return {static_cast<size_t>(message.item()), FromProto(message.box()),
          message.has_score() ? std::optional(message.score()) : std::nullopt};
}

}  // namespace

v1::EvaluationFigures ToProto(const EvalFigures& figures) {
  v1::EvaluationFigures message;
  message.set_images(figures.images);
  message.set_objects(figures.objects);
  message.set_average_precision(figures.average_precision);
  message.set_equal_error_recall(figures.equal_error_recall);
  *message.mutable_all() = WritePoint(figures.all);
  if (figures.best_f1) *message.mutable_best_f1() = WritePoint(*figures.best_f1);
  for (const OperatingPoint& point : figures.curve) *message.add_curve() = WritePoint(point);
  return message;
}

EvalFigures FromProto(const v1::EvaluationFigures& message) {
  EvalFigures figures{.images = message.images(),
                      .objects = message.objects(),
                      .average_precision = message.average_precision(),
                      .equal_error_recall = message.equal_error_recall(),
                      .all = ReadPoint(message.all())};
  if (message.has_best_f1()) figures.best_f1 = ReadPoint(message.best_f1());
  for (const v1::OperatingPoint& point : message.curve()) figures.curve.push_back(ReadPoint(point));
  return figures;
}

v1::EvaluationReport ToProto(const Evaluation& evaluation, const Dataset& dataset) {
  v1::EvaluationReport message;
  *message.mutable_figures() = ToProto(evaluation.figures);
  if (evaluation.at_model_threshold) {
    *message.mutable_at_model_threshold() = WritePoint(*evaluation.at_model_threshold);
  }
  for (const Mistake& miss : evaluation.misses) *message.add_misses() = WriteMistake(miss, dataset);
  for (const Mistake& alarm : evaluation.false_alarms) {
    *message.add_false_alarms() = WriteMistake(alarm, dataset);
  }
  for (const std::string& warning : evaluation.warnings) message.add_warnings(ValidUtf8(warning));
  return message;
}

Evaluation FromProto(const v1::EvaluationReport& message) {
  Evaluation evaluation{.figures = FromProto(message.figures())};
  if (message.has_at_model_threshold()) {
    evaluation.at_model_threshold = ReadPoint(message.at_model_threshold());
  }
  for (const v1::Mistake& miss : message.misses()) evaluation.misses.push_back(ReadMistake(miss));
  for (const v1::Mistake& alarm : message.false_alarms()) {
    evaluation.false_alarms.push_back(ReadMistake(alarm));
  }
  evaluation.warnings.assign(message.warnings().begin(), message.warnings().end());
  return evaluation;
}

absl::StatusOr<EvalOptions> FromProto(const v1::EvaluationOptions& message) {
  if (!v1::MatchRule_IsValid(message.match())) {
    return absl::InvalidArgumentError("the matching rule is not one that this server knows");
  }
  EvalOptions options{.detect = FromProto(message.detect())};
  if (message.match() != v1::MATCH_RULE_UNSPECIFIED) {
    options.match.rule = static_cast<MatchRule>(message.match() - v1::MATCH_RULE_IOU);
  }
  if (message.has_min_iou()) options.match.min_iou = message.min_iou();
  return options;
}

}  // namespace cascade::wire
