// OpenCV's lists: bg.txt, with an image on each line, and info.dat, where a count and that many
// boxes follow the image.

#include <algorithm>
#include <cmath>
#include <span>

#include <absl/strings/str_format.h>

#include "cascade/dataset/files.h"
#include "cascade/dataset/labels.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

struct ListLine {
  std::string_view image;
  std::string_view numbers;
};

bool NamesImage(std::string_view text) {
  const size_t dot = text.rfind('.');
  return dot != std::string_view::npos && HasImageExtension("_" + std::string(text.substr(dot, 8)));
}

// A path may hold spaces, so it ends with its extension, or failing that where only numbers follow.
ListLine SplitLine(std::string_view line) {
  if (const size_t close = line.find('"', 1); line[0] == '"' && close != std::string_view::npos) {
    return {line.substr(1, close - 1), line.substr(close + 1)};
  }
  const std::vector<std::string_view> words = SplitWords(line);
  auto last = std::find_if(words.rbegin(), words.rend(), NamesImage);
  if (last == words.rend()) {
    last = std::find_if_not(words.rbegin(), words.rend() - 1, ParseNumber);
  }
  const size_t end = last->data() + last->size() - line.data();
  return {line.substr(0, end), line.substr(end)};
}

void ParseBoxes(std::span<const std::string_view> words, Record& record, LabelFile& file) {
  std::vector<double> numbers;
  for (const std::string_view word : words) {
    const auto number = file.Number(record.line, numbers.empty() ? "the count" : "a value", word);
    if (!number) return;
    numbers.push_back(*number);
  }
  if (numbers.empty()) {
    return file.Error(record.line, "the count of objects is missing; write 0 for a background");
  }
  const size_t values = numbers.size() - 1;
  if (values % 4 != 0 || numbers[0] * 4 != static_cast<double>(values)) {
    return file.Error(record.line,
                      absl::StrFormat("the count is %g, but %d numbers follow it; each object "
                                      "needs four: x, y, width and height",
                                      numbers[0], values));
  }
  for (size_t i = 1; i < numbers.size(); i += 4) {
    const Vertex corner{numbers[i], numbers[i + 1]};
    record.shapes.push_back(
        {.line = record.line,
         .points = {corner, {corner.x + numbers[i + 2], corner.y + numbers[i + 3]}}});
  }
}

}  // namespace

bool LooksLikeList(std::string_view text) {
  LineReader lines(text);
  if (!lines.Next()) return false;
  const ListLine first = SplitLine(lines.line());
  const std::vector<std::string_view> rest = SplitWords(first.numbers);
  return NamesImage(first.image) && (rest.empty() || ParseNumber(rest[0]));
}

void ParseList(std::string_view text, LabelFile& file) {
  file.format = LabelFormat::kImageList;
  for (LineReader lines(text); lines.Next();) {
    if (!SplitLine(lines.line()).numbers.empty()) file.format = LabelFormat::kInfo;
  }
  for (LineReader lines(text); lines.Next();) {
    const ListLine line = SplitLine(lines.line());
    Record& record = file.records.emplace_back();
    record.line = lines.number();
    record.names = {std::string(line.image)};
    if (file.format == LabelFormat::kInfo) ParseBoxes(SplitWords(line.numbers), record, file);
  }
}

}  // namespace cascade
