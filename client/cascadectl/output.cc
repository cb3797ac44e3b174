#include "cascadectl/output.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <absl/time/time.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include "cascade/dataset/text.h"
#include "cascade/wire/json.h"

namespace cascade::cli {
namespace {

bool progress_on_screen = false;

void ClearProgress() {
  if (progress_on_screen) std::fputs("\r\x1b[K", stderr);
  progress_on_screen = false;
}

void WriteLine(const std::string& line, FILE* stream) {
  ClearProgress();
  std::fputs((line + "\n").c_str(), stream);
  std::fflush(stream);
}

std::string PrintableLines(std::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  for (std::string& line : lines) line = Printable(line);
  return absl::StrJoin(lines, "\n");
}

size_t CharacterCount(const std::string& utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

void Print(std::string_view text) { WriteLine(PrintableLines(text), stdout); }

void PrintJson(const google::protobuf::Message& message) {
  WriteLine(wire::MessageJson(message), stdout);
}

void PrintDeleted(const std::string& kind, const std::string& name, bool json) {
  google::protobuf::Struct message;
  (*message.mutable_fields())["deleted"].set_string_value(name);
  json ? PrintJson(message) : Print("Deleted " + kind + " " + name);
}

void PrintTable(const Table& rows) {
  Table cells = rows;
  std::vector<size_t> widths;
  for (std::vector<std::string>& row : cells) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Printable(row[i]);
      widths[i] = std::max(widths[i], CharacterCount(row[i]));
    }
  }
  for (const std::vector<std::string>& row : cells) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line.append(row[i]).append(widths[i] - CharacterCount(row[i]) + 2, ' ');
    }
    absl::StripTrailingAsciiWhitespace(&line);
    WriteLine(line, stdout);
  }
}

void Note(std::string_view text) { WriteLine(PrintableLines(text), stderr); }

ProgressLine::~ProgressLine() { ClearProgress(); }

void ProgressLine::Show(std::string_view text) {
  if (winsize screen{}; ioctl(STDERR_FILENO, TIOCGWINSZ, &screen) == 0) {
    const size_t width = screen.ws_col > 0 ? screen.ws_col - 1 : 79;
    absl::FPrintF(stderr, "\r%s\x1b[K", Printable(text.substr(0, width)));
    progress_on_screen = true;
  } else if (const auto now = std::chrono::steady_clock::now();
             now - last_line_ >= std::chrono::seconds(5)) {
    last_line_ = now;
    Note(text);
  }
}

std::string FormatBytes(int64_t bytes) {
  if (bytes < 1000) return absl::StrFormat("%d B", bytes);
  if (bytes < 1'000'000) return absl::StrFormat("%.1f kB", bytes / 1e3);
  if (bytes < 1'000'000'000) return absl::StrFormat("%.1f MB", bytes / 1e6);
  return absl::StrFormat("%.2f GB", bytes / 1e9);
}

std::string FormatSeconds(double seconds) {
  if (seconds < 60) return absl::StrFormat("%.1f s", seconds);
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return absl::StrFormat("%d min %d s", whole / 60, whole % 60);
  return absl::StrFormat("%d h %d min", whole / 3600, whole / 60 % 60);
}

std::string FormatTime(const google::protobuf::Timestamp& time) {
  if (time.seconds() == 0) return "";
  return absl::FormatTime("%Y-%m-%d %H:%M:%S", absl::FromUnixSeconds(time.seconds()),
                          absl::LocalTimeZone());
}

}  // namespace cascade::cli
