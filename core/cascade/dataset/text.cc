#include "cascade/dataset/text.h"

#include <iconv.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <memory>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <utf8proc.h>

#include "cascade/base/status_macros.h"

namespace cascade {
namespace {

constexpr std::string_view kSpace = " \t\n\r\v\f";

const utf8proc_uint8_t* AsUtf8(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

absl::StatusOr<std::string> FromUtf16(std::string bytes) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  size_t in_left = bytes.size();
  size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<intptr_t>(converter) != -1) {
    iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
  }
  if (in_left != 0) return absl::InvalidArgumentError("cannot read this UTF-16; save it as UTF-8");
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(AsUtf8(text), std::ssize(text), &code);
    const bool plain = length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC;
    if (plain) {
      result += text.substr(0, length);
    } else {
      absl::StrAppendFormat(&result, "\\x%02X", static_cast<uint8_t>(text[0]));
    }
    text.remove_prefix(plain ? length : 1);
  }
  return result;
}

std::string Quoted(std::string_view text) {
  constexpr size_t kMaxBytes = 200;
  return '"' + std::string(text.substr(0, kMaxBytes)) + (text.size() > kMaxBytes ? "...\"" : "\"");
}

std::string FoldName(std::string_view name) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): its values are flags.
  constexpr auto kOptions = static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
  utf8proc_uint8_t* folded = nullptr;
  const auto length = utf8proc_map(AsUtf8(name), std::ssize(name), &folded, kOptions);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, std::free);
  return length < 0 ? std::string(name) : std::string(folded, folded + length);
}

absl::StatusOr<std::string> DecodeText(std::string bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    CASCADE_ASSIGN_OR_RETURN(bytes, FromUtf16(std::move(bytes)));
  }
  // Files that were joined have a mark where each began.
  absl::StrReplaceAll({{"\xEF\xBB\xBF", ""}, {"\r\n", "\n"}, {"\r", "\n"}}, &bytes);
  if (bytes.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError("not a text file in UTF-8");
  }
  return bytes;
}

std::string_view Trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

std::vector<std::string_view> SplitWords(std::string_view text) {
  std::vector<std::string_view> words;
  while (!(text = Trim(text)).empty()) {
    words.push_back(text.substr(0, text.find_first_of(kSpace)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

std::optional<double> ParseNumber(std::string_view text) {
  double number = 0;
  if (!absl::SimpleAtod({text.data(), text.size()}, &number) || !std::isfinite(number)) return {};
  return number;
}

bool LineReader::Next() {
  while (!rest_.empty()) {
    const size_t end = std::min(rest_.find('\n'), rest_.size() - 1) + 1;
    line_ = Trim(rest_.substr(0, end));
    rest_.remove_prefix(end);
    ++number_;
    if (!line_.empty() && line_[0] != '#') return true;
  }
  return false;
}

int LineCounter::LineAt(size_t offset) {
  offset = std::min(offset, text_.size());
  const auto [from, to] = std::minmax(offset, offset_);
  const auto lines = static_cast<int>(std::count(text_.begin() + from, text_.begin() + to, '\n'));
  line_ += offset < offset_ ? -lines : lines;
  offset_ = offset;
  return line_;
}

}  // namespace cascade
