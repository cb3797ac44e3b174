#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"
#include "cascade/model/model.h"

namespace cascade {

inline constexpr size_t kMaxModelBytes = size_t{32} << 20;

// Reads one of our models, or an OpenCV cascade in its new or its old format. Fails with
// INVALID_ARGUMENT, naming the line or the part of the model at fault.
CASCADE_EXPORT absl::StatusOr<Model> ReadModelXml(std::string_view xml);

// Writes a file that reads back as the same model, and that OpenCV loads if it is Haar or LBP. The
// bytes depend on the model alone.
CASCADE_EXPORT std::string WriteModelXml(const Model& model);

}  // namespace cascade
