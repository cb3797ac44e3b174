#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/dataset/dataset.h"
#include "cascade/eval/evaluate.h"
#include "cascade/model/model.h"
#include "cascade/train/report.h"

namespace cascade {

struct ReportedModel {
  std::string name;
  Model model;
  Evaluation evaluation;
  std::vector<StageReport> training;  // May be empty: the stage table then has no rates.
};

struct Report {
  std::string data;  // What to call the photos, such as their folder.
  MatchOptions match;
  std::vector<ReportedModel> models;  // At least one.
};

// One HTML page that loads nothing and has no script: the figures and curves of all the models,
// and for each its worst mistakes, its stages and its features. The evaluations are of `dataset`,
// some of whose photos it reads. Fails as `read` does.
CASCADE_EXPORT absl::StatusOr<std::string> RenderReport(const Report& report,
                                                        const Dataset& dataset,
                                                        const ItemReader& read);

}  // namespace cascade
