#include "cascade/model/xml_fields.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

namespace cascade::xml {

void Fail(pugi::xml_node where, std::string text) {
  throw Problem{where.offset_debug(), std::move(text)};
}

pugi::xml_node Child(pugi::xml_node parent, const char* name) {
  const pugi::xml_node child = parent.child(name);
  if (!child) Fail(parent, absl::StrCat("<", name, "> is missing"));
  return child;
}

std::vector<double> Numbers(pugi::xml_node node) {
  constexpr size_t kLbpSplit = 11;  // Few elements hold more.
  std::vector<double> numbers;
  numbers.reserve(kLbpSplit);
  for (const pugi::xml_node text : node.children()) {  // A comment cuts the text in two.
    const std::string_view words = text.value();
    for (auto end = words.begin();;) {
      const auto start = std::find_if_not(end, words.end(), absl::ascii_isspace);
      if (start == words.end()) break;
      end = std::find_if(start, words.end(), absl::ascii_isspace);
      const absl::string_view word(&*start, end - start);
      if (!absl::SimpleAtod(word, &numbers.emplace_back())) {
        Fail(node, absl::StrCat("\"", absl::CHexEscape(word.substr(0, 40)), "\" is not a number"));
      }
    }
  }
  return numbers;
}

std::vector<double> Numbers(pugi::xml_node node, size_t count) {
  std::vector<double> numbers = Numbers(node);
  if (numbers.size() != count) {
    Fail(node, absl::StrCat("found ", numbers.size(), " numbers where there must be ", count));
  }
  return numbers;
}

int Whole(double value, pugi::xml_node where) {
  using Limits = std::numeric_limits<int>;
  if (value != std::floor(value) || value < Limits::min() || value > Limits::max()) {
    Fail(where, absl::StrCat(value, " is not a whole number of 32 bits"));
  }
  return static_cast<int>(value);
}

float Single(double value) {
  using Limits = std::numeric_limits<float>;
  return std::abs(value) > Limits::max() ? Limits::infinity() : static_cast<float>(value);
}

int IntField(pugi::xml_node parent, const char* name) {
  const pugi::xml_node field = Child(parent, name);
  return Whole(Numbers(field, 1)[0], field);
}

float FloatField(pugi::xml_node parent, const char* name) {
  return Single(Numbers(Child(parent, name), 1)[0]);
}

Box BoxOf(const std::vector<double>& numbers, pugi::xml_node where) {
  return {Whole(numbers[0], where), Whole(numbers[1], where), Whole(numbers[2], where),
          Whole(numbers[3], where)};
}

HaarFeature ReadHaarFeature(pugi::xml_node feature) {
  HaarFeature haar{.tilted = feature.child("tilted") && IntField(feature, "tilted") != 0};
  for (const pugi::xml_node rect : Child(feature, "rects").children("_")) {
    const std::vector<double> numbers = Numbers(rect, 5);
    const WeightedBox box{BoxOf(numbers, rect), Single(numbers[4])};
    // Some converters pad every feature to three rectangles with ones that count for nothing.
    if (haar.boxes.empty() || box.weight != 0) haar.boxes.push_back(box);
  }
  return haar;
}

}  // namespace cascade::xml
