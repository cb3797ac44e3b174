#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "cascade/model/model.h"

// What the readers and the writer of model files share.
namespace cascade::xml {

// The node that holds what OpenCV's format has no place for, and the version of its contents.
inline constexpr char kExtraNode[] = "cascaded";
inline constexpr int kExtraVersion = 1;

// Thrown by everything here, and caught in ReadModelXml.
struct Problem {
  ptrdiff_t offset = 0;  // In the file.
  std::string text;
};

[[noreturn]] void Fail(pugi::xml_node where, std::string text);

// The child element of this name, which must exist.
pugi::xml_node Child(pugi::xml_node parent, const char* name);

// The element's text as numbers; where `count` is given, exactly so many.
std::vector<double> Numbers(pugi::xml_node node);
std::vector<double> Numbers(pugi::xml_node node, size_t count);

// `value`, which was read from `where`, if it is a whole number that fits.
int Whole(double value, pugi::xml_node where);
// Infinite if it does not fit, which validation then refuses.
float Single(double value);

int IntField(pugi::xml_node parent, const char* name);
float FloatField(pugi::xml_node parent, const char* name);

// The first four of `numbers`.
Box BoxOf(const std::vector<double>& numbers, pugi::xml_node where);

// Both formats spell a Haar feature alike.
HaarFeature ReadHaarFeature(pugi::xml_node feature);

// Reads an opencv-haar-classifier element.
ModelSpec ReadOldFormat(pugi::xml_node cascade);

}  // namespace cascade::xml
