#pragma once

#include <span>
#include <string>

#include <absl/status/statusor.h>

#include "cascade/report/report.h"

// The pictures of the report, as markup.
namespace cascade::html {

// Precision against recall, with a dot at each model's best F1.
std::string CurvePlot(std::span<const ReportedModel> models);

// Each mistake in its surroundings, with the labelled regions there.
absl::StatusOr<std::string> MistakeGallery(std::span<const Mistake> mistakes, bool misses,
                                           const Dataset& dataset, const ItemReader& read);

// The features that the model uses, drawn on the mean of the dataset's objects. `id` is one that
// no other element of the page has.
absl::StatusOr<std::string> FeatureGallery(const Model& model, const std::string& id,
                                           const Dataset& dataset, const ItemReader& read);

}  // namespace cascade::html
