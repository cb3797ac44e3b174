#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace google::protobuf {
class Message;
class Timestamp;
}  // namespace google::protobuf

// All that cascadectl prints. Control characters in users' text never reach the terminal.
namespace cascade::cli {

// A line of results on stdout.
void Print(std::string_view text);

// A line of JSON on stdout, in protobuf's mapping with the fields' own names.
void PrintJson(const google::protobuf::Message& message);

// Says that a model, dataset or job is gone.
void PrintDeleted(const std::string& kind, const std::string& name, bool json);

// Rows on stdout, in columns.
using Table = std::vector<std::vector<std::string>>;
void PrintTable(const Table& rows);

// A message of one or more lines on stderr.
void Note(std::string_view text);

// Progress on stderr. A terminal shows the latest in place, until other output or the end of this
// object clears it; a file gets a line every few seconds. Not thread-safe.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void Show(std::string_view text);

 private:
  std::chrono::steady_clock::time_point last_line_ = std::chrono::steady_clock::now();
};

std::string FormatBytes(int64_t bytes);                           // 45.2 MB
std::string FormatSeconds(double seconds);                        // 3 min 20 s
std::string FormatTime(const google::protobuf::Timestamp& time);  // Local; empty if unset.

}  // namespace cascade::cli
