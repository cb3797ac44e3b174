#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/status.h>

namespace cascade {

// Messages about users' files, in the order found. It keeps the first hundred and counts the rest.
class Problems {
 public:
  // The file may be empty and the line 0, where there is none.
  void Add(const std::filesystem::path& file, int line, std::string_view what);
  void Add(const std::filesystem::path& file, int line, const absl::Status& status);
  void Append(const Problems& later);

  size_t count() const { return count_; }

  // Each is "FILE:LINE: what", safe to print. A last one says how many were not kept.
  std::vector<std::string> Messages() const;

 private:
  std::vector<std::string> kept_;
  size_t count_ = 0;
};

struct Findings {
  Problems errors;    // The dataset cannot be used.
  Problems warnings;  // Something was left out or taken on trust.

  void Append(const Findings& later) {
    errors.Append(later.errors);
    warnings.Append(later.warnings);
  }
};

}  // namespace cascade
