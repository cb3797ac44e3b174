#include "cascade/dataset/problems.h"

#include <absl/strings/str_cat.h>

#include "cascade/dataset/text.h"

namespace cascade {
namespace {

constexpr size_t kMaxKept = 100;

}  // namespace

void Problems::Add(const std::filesystem::path& file, int line, std::string_view what) {
  if (++count_ > kMaxKept) return;
  std::string message = file;
  if (line > 0) absl::StrAppend(&message, ":", line);
  if (!message.empty()) message += ": ";
  kept_.push_back(Printable(message.append(what)));
}

void Problems::Add(const std::filesystem::path& file, int line, const absl::Status& status) {
  Add(file, line, std::string(status.message()));
}

void Problems::Append(const Problems& later) {
  for (const std::string& message : later.kept_) {
    if (kept_.size() < kMaxKept) kept_.push_back(message);
  }
  count_ += later.count_;
}

std::vector<std::string> Problems::Messages() const {
  std::vector<std::string> messages = kept_;
  if (count_ > kept_.size()) messages.push_back(absl::StrCat("and ", count_ - kMaxKept, " more"));
  return messages;
}

}  // namespace cascade
