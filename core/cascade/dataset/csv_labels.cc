// A table with a header and a box on each row.

#include <algorithm>
#include <array>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include "cascade/dataset/labels.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

enum Column { kXmin, kYmin, kXmax, kYmax, kImage, kClass, kWidth, kHeight, kColumnCount };

// The headings of each column, best first, in lower case and without spaces or punctuation.
constexpr std::string_view kHeadings[kColumnCount] = {
    "xmin x1 left",
    "ymin y1 top",
    "xmax x2 right",
    "ymax y2 bottom",
    "filename file imagepath filepath path imagename image imageid",
    "class label classname labelname category name",
    "imagewidth width",
    "imageheight height"};

// Rows above the header, such as a title, are passed over.
constexpr int kMaxRowsToHeader = 10;
constexpr size_t kMaxCells = 1000;  // In a row; the last takes all the rest.

// Splits text into rows of trimmed cells, which may be quoted as in RFC 4180.
class RowReader {
 public:
  RowReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  // Steps to the next row that holds anything.
  bool Next() {
    while (at_ < text_.size()) {
      line_ = next_line_;
      cells_.clear();
      for (bool more = true; more; ++at_) {
        if (cells_.size() < kMaxCells) cells_.emplace_back();
        cells_.back() += ReadCell();
        more = at_ < text_.size() && text_[at_] == separator_;
      }
      ++next_line_;
      if (!std::ranges::all_of(cells_, &std::string::empty)) return true;
    }
    return false;
  }

  const std::vector<std::string>& cells() const { return cells_; }
  int line() const { return line_; }
  char separator() const { return separator_; }
  bool quote_is_open() const { return quoted_; }

 private:
  std::string ReadCell() {
    while (at_ < text_.size() && text_[at_] == ' ') ++at_;
    quoted_ = text_.substr(at_).starts_with('"');
    if (quoted_) ++at_;
    std::string cell;
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (!quoted_ && (c == separator_ || c == '\n')) break;
      if (c == '\n') ++next_line_;
      if (quoted_ && c == '"') {
        quoted_ = text_.substr(at_ + 1).starts_with('"');
        if (!quoted_) continue;
        ++at_;
      }
      cell += c;
    }
    return std::string(Trim(cell));
  }

  std::string_view text_;
  char separator_;
  size_t at_ = 0;
  int line_ = 0;
  int next_line_ = 1;
  bool quoted_ = false;
  std::vector<std::string> cells_;
};

using Columns = std::array<std::optional<size_t>, kColumnCount>;

std::optional<Columns> ReadHeader(std::vector<std::string> cells) {
  for (std::string& cell : cells) {
    std::erase_if(cell, [](char c) { return !absl::ascii_isalnum(c); });
    absl::AsciiStrToLower(&cell);
  }
  Columns columns;
  for (int column = 0; column < kColumnCount; ++column) {
    for (const std::string_view heading : SplitWords(kHeadings[column])) {
      const auto found = std::ranges::find(cells, heading);
      if (found != cells.end() && !columns[column]) columns[column] = found - cells.begin();
    }
    if (column <= kImage && !columns[column]) return {};
  }
  return columns;
}

void ReadRow(const RowReader& row, const Columns& columns, LabelFile& file) {
  const auto cell = [&](int column) {
    const bool present = columns[column] && *columns[column] < row.cells().size();
    return present ? row.cells()[*columns[column]] : "";
  };
  // Spreadsheets write a decimal comma in the countries where they separate with semicolons.
  const auto numeric = [&](int column) {
    std::string text = cell(column);
    if (row.separator() != ',') std::ranges::replace(text, ',', '.');
    return text;
  };
  Record record{.line = row.line(), .names = {cell(kImage)}};
  std::array<double, 4> box{};
  // A row without a box names a background.
  if (!(cell(kXmin) + cell(kYmin) + cell(kXmax) + cell(kYmax)).empty()) {
    for (int i = kXmin; i <= kYmax; ++i) {
      const auto number = file.Number(row.line(), kHeadings[i].substr(0, 4), numeric(i));
      if (!number) return;
      box[i] = *number;
    }
    if (columns[kClass] && cell(kClass).empty()) return file.Error(row.line(), "class is missing");
    record.shapes.push_back(
        {row.line(), cell(kClass), {{box[kXmin], box[kYmin]}, {box[kXmax], box[kYmax]}}});
  }
  record.size = DeclaredSize(ParseNumber(numeric(kWidth)), ParseNumber(numeric(kHeight)));
  // Some tools mean the size of the box by these two columns.
  if (std::abs(record.size.width - std::abs(box[kXmax] - box[kXmin])) <= 1 &&
      std::abs(record.size.height - std::abs(box[kYmax] - box[kYmin])) <= 1) {
    record.size = {};
  }
  file.records.push_back(std::move(record));
}

void ReadRows(RowReader& rows, const Columns& columns, LabelFile& file) {
  const size_t width = rows.cells().size();
  while (rows.Next()) {
    const std::vector<std::string>& cells = rows.cells();
    const bool comment = cells[0].starts_with('#') && cells.size() <= *columns[kYmax];
    if (rows.quote_is_open()) {
      file.Error(rows.line(), "a quote is opened and never closed");
    } else if (!std::all_of(cells.begin() + std::min(width, cells.size()), cells.end(),
                            std::mem_fn(&std::string::empty))) {
      file.Error(rows.line(),
                 absl::StrFormat("the row has %d cells and the header %d; is a '%c' not in quotes?",
                                 cells.size(), width, rows.separator()));
    } else if (!comment && ReadHeader(cells) != columns) {
      ReadRow(rows, columns, file);  // Tables that were joined repeat their header.
    }
  }
}

}  // namespace

void ParseCsvLabels(std::string_view text, LabelFile& file) {
  for (const char separator : {',', ';', '\t', '|'}) {
    RowReader rows(text, separator);
    for (int i = 0; i < kMaxRowsToHeader && rows.Next(); ++i) {
      if (const std::optional<Columns> columns = ReadHeader(rows.cells())) {
        file.format = LabelFormat::kCsv;
        return ReadRows(rows, *columns, file);
      }
    }
  }
}

}  // namespace cascade
