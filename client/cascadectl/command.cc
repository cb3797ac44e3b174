#include "cascadectl/command.h"

#include <cmath>

#include <absl/strings/cord.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

namespace cascade::cli {
namespace {

constexpr char kUsagePayload[] = "cascadectl/usage";

absl::Status Expect(bool parsed, const std::string& text, const std::string& what) {
  if (parsed) return absl::OkStatus();
  return UsageError(absl::StrCat("expected ", what, ", not \"", text, "\""));
}

bool ParseNaturals(const std::string& text, const char* separators,
                   std::initializer_list<int*> targets) {
  const std::vector<std::string> parts = absl::StrSplit(text, absl::ByAnyChar(separators));
  if (parts.size() != targets.size()) return false;
  auto part = parts.begin();
  for (int* target : targets) {
    if (!absl::SimpleAtoi(*part++, target) || *target < 0) return false;
  }
  return true;
}

}  // namespace

absl::Status ParseValue(const std::string& text, std::string& value) {
  value = text;
  return absl::OkStatus();
}

absl::Status ParseValue(const std::string& text, std::filesystem::path& value) {
  value = text;
  return Expect(!text.empty(), text, "a path");
}

absl::Status ParseValue(const std::string& text, bool& value) {
  return Expect(absl::SimpleAtob(text, &value), text, "yes or no");
}

absl::Status ParseValue(const std::string& text, int& value) {
  return Expect(absl::SimpleAtoi(text, &value), text, "a whole number");
}

absl::Status ParseValue(const std::string& text, uint64_t& value) {
  return Expect(absl::SimpleAtoi(text, &value), text, "a whole number from 0");
}

absl::Status ParseValue(const std::string& text, float& value) {
  return Expect(absl::SimpleAtof(text, &value) && std::isfinite(value), text, "a number like 1.5");
}

absl::Status ParseValue(const std::string& text, double& value) {
  return Expect(absl::SimpleAtod(text, &value) && std::isfinite(value), text, "a number like 1.5");
}

absl::Status ParseValue(const std::string& text, Size& value) {
  return Expect(ParseNaturals(text, "xX", {&value.width, &value.height}), text,
                "a size like 40x16");
}

absl::Status ParseValue(const std::string& text, Box& value) {
  return Expect(ParseNaturals(text, ",", {&value.x, &value.y, &value.width, &value.height}), text,
                "X,Y,W,H like 0,0,320,240");
}

absl::Status ParseChoice(const std::string& text, const std::vector<std::string>& names,
                         int& index) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (absl::EqualsIgnoreCase(text, names[i])) {
      index = i;
      return absl::OkStatus();
    }
  }
  return Expect(false, text, "one of " + absl::StrJoin(names, ", "));
}

absl::Status UsageError(const std::string& message) {
  return AsUsageError(absl::InvalidArgumentError(message));
}

absl::Status AsUsageError(absl::Status status) {
  status.SetPayload(kUsagePayload, absl::Cord());
  return status;
}

bool IsUsageError(const absl::Status& status) {
  return status.GetPayload(kUsagePayload).has_value();
}

absl::Status AboutFile(const std::filesystem::path& path, const absl::Status& status) {
  return {status.code(), absl::StrCat(path.native(), ": ", status.message())};
}

}  // namespace cascade::cli
