#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cascade/train/plan.h"

namespace cascade {

// What the examples are like.
struct Survey {
  std::vector<Size> shapes;
  std::optional<Size> vec_size;
  std::set<std::string> labels;
  size_t crops = 0;
};

// The first look at the data, for every family. Reads the .vec files and some of the crops, fills
// in the plan's sources and warnings, and derives its label, augmentation and mirroring.
absl::StatusOr<Survey> SurveyExamples(const Dataset& dataset, const ItemReader& read, Plan& plan);

// The value that so large a share of them, below 1, lie under.
double Quantile(std::vector<double> values, double share);

// Width over height. There must be a shape.
double MedianAspect(const std::vector<Size>& shapes);

}  // namespace cascade
