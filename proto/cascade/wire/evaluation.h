#pragma once

#include <absl/status/statusor.h>

#include "cascade/dataset/dataset.h"
#include "cascade/eval/evaluate.h"
#include "cascade/v1/evaluation.pb.h"

namespace cascade::wire {

v1::EvaluationFigures ToProto(const EvalFigures& figures);
EvalFigures FromProto(const v1::EvaluationFigures& message);

// `dataset` gives the mistakes their images' names. The model is left unset.
v1::EvaluationReport ToProto(const Evaluation& evaluation, const Dataset& dataset);
Evaluation FromProto(const v1::EvaluationReport& message);

// Fails with INVALID_ARGUMENT for an unknown rule.
absl::StatusOr<EvalOptions> FromProto(const v1::EvaluationOptions& message);

}  // namespace cascade::wire
