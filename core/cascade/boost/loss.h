#pragma once

namespace cascade {

// The four kinds of AdaBoost in Friedman, Hastie and Tibshirani, "Additive logistic regression".
enum class Loss { kDiscrete, kReal, kLogit, kGentle };

}  // namespace cascade
