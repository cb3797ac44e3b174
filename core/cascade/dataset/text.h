#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/base/export.h"

// The text of users' files, which is UTF-8 but cannot be trusted to be.
namespace cascade {

// Valid UTF-8 that is safe on a terminal: control characters and stray bytes become \xNN.
CASCADE_EXPORT std::string Printable(std::string_view text);

// For a message: in quotes, and cut short if it is long.
CASCADE_EXPORT std::string Quoted(std::string_view text);

// Equal for names that differ only in case or in how their accents are encoded, as Windows and
// macOS compare them.
std::string FoldName(std::string_view name);

// A file's bytes without a byte order mark, and with every line ending in "\n" alone.
CASCADE_EXPORT absl::StatusOr<std::string> DecodeText(std::string bytes);

// Without white space at either end.
CASCADE_EXPORT std::string_view Trim(std::string_view text);

CASCADE_EXPORT std::vector<std::string_view> SplitWords(std::string_view text);

// A finite number.
std::optional<double> ParseNumber(std::string_view text);

// Steps through the lines that are neither blank nor a # comment.
class CASCADE_EXPORT LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  bool Next();
  std::string_view line() const { return line_; }  // Trimmed.
  int number() const { return number_; }           // From 1.

 private:
  std::string_view rest_;
  std::string_view line_;
  int number_ = 0;
};

// Gives the line of a byte, quickly if each is near the one before.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  int LineAt(size_t offset);

 private:
  std::string_view text_;
  size_t offset_ = 0;
  int line_ = 1;
};

}  // namespace cascade
