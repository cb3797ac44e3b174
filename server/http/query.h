#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/status.h>
#include <google/protobuf/message.h>

namespace cascade::server {

using Query = std::multimap<std::string, std::string>;

// Sets the field that each parameter names, in the first message that has it. `min_score`,
// `minScore` and `min-score` are the same. Values are numbers, text, sizes (WxH) or boxes
// (X,Y,W,H). Fails with INVALID_ARGUMENT for a parameter that is unknown, repeated or malformed.
absl::Status ReadQuery(const Query& query, const std::vector<google::protobuf::Message*>& messages);

}  // namespace cascade::server
