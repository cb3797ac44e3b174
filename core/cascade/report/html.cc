#include "cascade/report/html.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/image/encode.h"

namespace cascade::html {

const char kStyle[] = R"css(
* { box-sizing: border-box; }
body { max-width: 1160px; margin: auto; padding: 28px 16px 48px; background: #f5f6f9;
  color: #171c28; font: 15px/1.5 system-ui, sans-serif; }
h1, h2, h3, p, figure { margin: 0; }
h1, h2, p, li { overflow-wrap: anywhere; }
h1 { font-size: 1.6em; letter-spacing: -0.01em; }
h2 { margin-top: 36px; font-size: 1.25em; }
h3 { font-size: 1em; }
p, small { color: #5a6478; }
section { margin-top: 16px; padding: 18px; border: 1px solid #dde1e9; border-radius: 10px;
  background: #fff; }
section > * + * { margin-top: 12px; }
section > h3 + p { margin-top: 2px; }
summary { cursor: pointer; }
.warning { border-color: #e5bd8f; background: #fdf6ee; }
.key { display: inline-block; width: 0.7em; height: 0.7em; margin-right: 0.4em; border-radius: 3px; }
.scroll { max-height: 520px; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-size: 0.93em; font-variant-numeric: tabular-nums; }
th, td { padding: 7px 10px; text-align: right; white-space: nowrap; }
th { position: sticky; top: 0; background: #fff; color: #5a6478; font-size: 0.86em; font-weight: 500; }
td { border-top: 1px solid #dde1e9; }
tr > :first-child { padding-left: 0; text-align: left; }
.summary { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(440px, 100%), 1fr));
  gap: 20px 36px; align-items: center; }
.summary > * { min-width: 0; margin: 0; }
.summary th { white-space: normal; overflow-wrap: anywhere; }
.summary td:first-child { white-space: normal; }
.plot { width: 100%; font-size: 13px; }
.plot text { fill: #5a6478; }
.gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(135px, 1fr)); gap: 14px 12px; }
.gallery.large { grid-template-columns: repeat(auto-fill, minmax(min(240px, 45%), 1fr)); }
.gallery figure > :first-child { display: block; width: 100%; max-height: 240px; border-radius: 6px;
  background: #14171f; }
.gallery.mistakes svg { aspect-ratio: 4 / 3; }
.gallery.mistakes rect { fill: none; vector-effect: non-scaling-stroke; }
.gallery.patches svg > image { image-rendering: pixelated; }
figcaption { margin-top: 4px; font-size: 0.87em; line-height: 1.35; }
figcaption small { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
@media (max-width: 560px) {
  body { padding-inline: 10px; }
  section { padding: 12px; }
  th, td { padding-inline: 5px; }
  .plot { font-size: 17px; }
}
@media print { .scroll { max-height: none; } figure { break-inside: avoid; } }
)css";

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(
      Printable(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

absl::StatusOr<std::string> DataUrl(ImageView image, Coding coding) {
  const bool exact = coding == Coding::kExact;
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes,
                           exact ? EncodePng(image) : EncodeJpeg(image, 85));
  return absl::StrCat("data:image/", exact ? "png" : "jpeg", ";base64,", absl::Base64Escape(bytes));
}

std::string Table(const Rows& rows) {
  std::string table = "<div class='scroll' tabindex='0'><table>";
  for (const std::vector<std::string>& row : rows) {
    const char* tag = &row == rows.data() ? "th" : "td";
    table += "<tr>";
    for (const std::string& cell : row)
      absl::StrAppend(&table, "<", tag, ">", cell, "</", tag, ">");
    table += "</tr>\n";
  }
  return table + "</table></div>\n";
}

std::string Figure(const std::string& picture, const std::string& title,
                   const std::string& detail) {
  return absl::StrCat("<figure>", picture, "<figcaption>", title, "<small>", detail,
                      "</small></figcaption></figure>\n");
}

std::string Rect(const Box& box, const std::string& paint) {
  return absl::StrFormat("<rect x='%d' y='%d' width='%d' height='%d' %s/>", box.x, box.y, box.width,
                         box.height, paint);
}

std::string Bitmap(const Box& box, const std::string& url, const std::string& attributes) {
  return absl::StrFormat(
      "<image x='%d' y='%d' width='%d' height='%d' preserveAspectRatio='none' href='%s' %s/>",
      box.x, box.y, box.width, box.height, url, attributes);
}

const char* SeriesColour(size_t index) {
  constexpr const char* kColours[] = {"#2457d6", "#d9700f", "#12875a", "#c0338a",
                                      "#7449c9", "#0e8fa8", "#8a6d1d", "#4a5263"};
  return kColours[index % std::size(kColours)];
}

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

}  // namespace cascade::html
