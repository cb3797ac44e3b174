#include "cascade/report/report.h"

#include <algorithm>

#include <gmock/gmock.h>

#include "cascade/report/panels.h"
#include "cascade/report/reduced_map.h"
#include "tests/support/samples.h"

namespace cascade {
namespace {

using test::Must;
using testing::HasSubstr;
using testing::Not;

Model OneStump(Features features) {
  ModelSpec spec{.window = {24, 24},
                 .features = std::move(features),
                 .stages = {{.trees = {{.nodes = {{}}, .leaves = {-1, 1}}}}}};
  if (IsSoft(static_cast<FeatureFamily>(spec.features.index()))) {
    spec.scan = SoftScan{.object = {2, 2, 20, 20}};
  }
  return Must(Model::Create(std::move(spec)));
}

TEST(Report, DrawsEveryFamilyAndKeepsNamesText) {
  const std::string odd = "<b id='x'>&\"\xff";
  const Dataset dataset{{{.name = odd, .objects = {{{0, 0, 200, 200}}, {{511, 599, 1, 1}}}}}};
  const Evaluation evaluation{.figures = ComputeFigures({{2, true}, {1, false}}, 2, 1),
                              .misses = {{0, {511, 599, 1, 1}}},
                              .false_alarms = {{0, {0, 0, 512, 600}, 1}},
                              .warnings = {odd}};
  Report report{odd};
  for (const Features& features : std::vector<Features>{
           std::vector{HaarFeature{{{{10, 2, 4, 4}, -1}, {{10, 2, 2, 4}, 2}}, true}},
           std::vector{LbpFeature{{0, 0, 3, 4}}}, std::vector{HogFeature{{0, 0, 8, 8}, 13}},
           std::vector{
               PatchFeature{PatchFilter::kSobelY, {4, 4, 3, 3}, 0, {9, 0, 0, 0, 0, 0, 0, 0, -9}}},
           std::vector{ChannelFeature{kChromaChannel, {1, 2}, Cell{3, 4}}}}) {
    report.models.push_back({odd, OneStump(features), evaluation, {{.rounds = {{0.987, 0.5}}}}});
  }
  const ItemReader read = [](size_t) { return ReadFile(test::kPortrait); };
  const std::string page = Must(RenderReport(report, dataset, read));
  for (const char* part :
       {"1. tilted", "cells of 3×4", "gradients at 90°", "Sobel y, 3×3", "Redness", "98.7%",
        "No box matches", "&lt;b id=&#39;x&#39;&gt;&amp;&quot;\\x"}) {
    EXPECT_THAT(page, HasSubstr(part));
  }
  EXPECT_THAT(page, Not(HasSubstr("<b id")));
  EXPECT_THAT(RenderReport(report, {}, read), test::IsInvalid("another dataset"));
}

MarginMap MapWithOnePeak(Size size) {
  MarginMap map{.size = size, .values = std::vector(size.area(), -3.0F), .lowest = -3};
  map.values.back() = 2;
  return map;
}

TEST(Report, AReducedMapKeepsItsPeak) {
  const MarginMap map = Reduced(MapWithOnePeak({1001, 333}), 100);
  EXPECT_EQ(map.size, (Size{100, 33}));
  EXPECT_EQ(map.values, MapWithOnePeak(map.size).values);
}

TEST(Report, PanelsShowAPeakOfOnePixelInAnImageOfAnyShape) {
  const auto white_pixels = [](const Image& sheet) {
    return std::count(sheet.row(sheet.height() / 2), sheet.row(sheet.height()), 255) / 3;
  };
  for (const Size size : {Size{1, 1}, Size{3000, 2}, Size{2, 3000}, Size{1500, 1000}}) {
    Image black(size, PixelFormat::kRgb);
    std::fill(black.row(0), black.row(size.height), 0);
    MarginMap map = MapWithOnePeak(size);
    EXPECT_GT(white_pixels(DrawPanels(black, map, {})), 0);
    map.threshold = 3;
    EXPECT_EQ(white_pixels(DrawPanels(black, map, {})), 0);
  }
}

}  // namespace
}  // namespace cascade
