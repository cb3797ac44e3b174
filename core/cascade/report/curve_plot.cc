#include <algorithm>

#include <absl/strings/str_format.h>

#include "cascade/report/html.h"
#include "cascade/report/sections.h"

namespace cascade::html {
namespace {

constexpr double kLeft = 76;
constexpr double kRight = 494;
constexpr double kTop = 12;
constexpr double kBottom = 372;
constexpr int kTicks = 5;

double X(double recall) { return kLeft + recall * (kRight - kLeft); }
double Y(double precision) { return kBottom - precision * (kBottom - kTop); }

std::string Axes() {
  std::string axes;
  for (int tick = 0; tick <= kTicks; ++tick) {
    const double share = 1.0 * tick / kTicks;
    absl::StrAppendFormat(&axes, "<path d='M%g %gH%g M%g %gV%g' stroke='#e3e6ed'/>", kLeft,
                          Y(share), kRight, X(share), kTop, kBottom);
    absl::StrAppendFormat(&axes, "<text x='%g' y='%g' text-anchor='end'>%g%%</text>", kLeft - 8,
                          Y(share) + 4, 100 * share);
    absl::StrAppendFormat(&axes, "<text x='%g' y='%g' text-anchor='middle'>%g%%</text>\n", X(share),
                          kBottom + 20, 100 * share);
  }
  absl::StrAppendFormat(
      &axes,
      "<text x='%g' y='%g' text-anchor='middle'>Recall</text><text "
      "transform='translate(14 %g) rotate(-90)' text-anchor='middle'>Precision</text>\n",
      X(0.5), kBottom + 42, Y(0.5));
  return axes;
}

std::string Curve(const ReportedModel& reported, const char* colour) {
  const EvalFigures& figures = reported.evaluation.figures;
  if (figures.curve.empty()) return "";
  std::string curve = absl::StrFormat(
      "<g><title>%s</title><polyline fill='none' stroke='%s' stroke-width='2.2' "
      "stroke-linejoin='round' points='%g,%.1f",
      Escaped(reported.name), colour, kLeft, Y(figures.curve.front().precision));
  for (const OperatingPoint& point : figures.curve) {
    absl::StrAppendFormat(&curve, " %.1f,%.1f", X(point.recall), Y(point.precision));
  }
  curve += "'/>";
  if (figures.best_f1) {
    absl::StrAppendFormat(
        &curve, "<circle cx='%.1f' cy='%.1f' r='5.5' fill='%s' stroke='#fff' stroke-width='2'/>",
        X(figures.best_f1->recall), Y(figures.best_f1->precision), colour);
  }
  return curve + "</g>\n";
}

}  // namespace

std::string CurvePlot(std::span<const ReportedModel> models) {
  std::string plot =
      "<svg class='plot' viewBox='0 0 520 422' role='img' aria-label='Precision against "
      "recall'>\n" +
      Axes();
  // The first model lies on top.
  for (size_t i = models.size(); i-- > 0;) plot += Curve(models[i], SeriesColour(i));
  return plot + "</svg>\n";
}

}  // namespace cascade::html
