#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "cascade/image/image.h"

// The parts of the report's page. Strings are markup, unless they are called `text`.
namespace cascade::html {

extern const char kStyle[];

// For an element's content or a quoted attribute. `text` need not be UTF-8.
std::string Escaped(std::string_view text);

enum class Coding { kExact, kPhoto };
absl::StatusOr<std::string> DataUrl(ImageView image, Coding coding);

// The first row is the head.
using Rows = std::vector<std::vector<std::string>>;
std::string Table(const Rows& rows);

// An item of a gallery.
std::string Figure(const std::string& picture, const std::string& title, const std::string& detail);

// Shapes of an SVG. `paint` is attributes.
std::string Rect(const Box& box, const std::string& paint);
std::string Bitmap(const Box& box, const std::string& url, const std::string& attributes = {});

// The colour of a model's curve.
const char* SeriesColour(size_t index);

std::string Percent(double share);

}  // namespace cascade::html
