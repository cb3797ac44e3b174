#pragma once

#include <memory>

#include "cascade/detect/scanner.h"
#include "cascade/v1/model.pb.h"

namespace cascade::server {

// A version that is ready to scan. A request keeps it alive, whatever replaces it meanwhile.
struct ServedModel {
  v1::Model facts;
  Scanner scanner;
};
using ServedModelPtr = std::shared_ptr<const ServedModel>;

}  // namespace cascade::server
