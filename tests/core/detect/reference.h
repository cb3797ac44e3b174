#pragma once

#include <span>
#include <vector>

#include "cascade/detect/pyramid.h"
#include "cascade/detect/scanner.h"

namespace cascade {

// What Scanner::Scan must give for Haar, LBP and HOG, computed plainly: one window at a time on one
// thread, with whole levels from cv::resize. It is the specification that each instruction set is
// tested against.
std::vector<Hit> ScanByReference(const Model& model, ImageView grey, std::span<const Level> levels,
                                 bool skip_after_rejection = true);

}  // namespace cascade
