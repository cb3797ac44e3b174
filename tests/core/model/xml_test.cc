#include "cascade/model/xml.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include "tests/core/detect/random_models.h"
#include "tests/support/opencv_oracle.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::IsInvalid;
using test::Must;

// Version 1 of the format, which every later release must read.
constexpr char kVersionOne[] = R"(<?xml version="1.0"?>
<opencv_storage>
<cascade><stageType>BOOST</stageType><featureType>HAAR</featureType>
<height>10</height><width>12</width>
<cascaded><version>1</version><label>"stop sign"</label><minScore>2.5</minScore></cascaded>
<stages><_><stageThreshold>-5.e-01</stageThreshold><weakClassifiers>
<_><internalNodes>0 -1 0 0.25</internalNodes><leafValues>-1. 1.</leafValues></_>
</weakClassifiers></_></stages>
<features><_><rects><_>2 2 4 4 -1.</_><_>2 4 4 2 2.</_></rects></_></features></cascade>
</opencv_storage>
)";

absl::StatusOr<Model> ReadWith(const std::string& from, const std::string& to) {
  return ReadModelXml(absl::StrReplaceAll(kVersionOne, {{from, to}}));
}

TEST(ModelXml, ReadsVersionOne) {
  const ModelSpec expected{
      .window = {12, 10},
      .features = std::vector<HaarFeature>{{{{{2, 2, 4, 4}, -1}, {{2, 4, 4, 2}, 2}}}},
      .stages = {{.trees = {{{{.threshold = 0.25}}, {-1, 1}}}, .threshold = -0.5}},
      .label = "stop sign",
      .min_score = 2.5};
  EXPECT_EQ(Must(ReadModelXml(kVersionOne)).spec(), expected);
}

TEST(ModelXml, TakesFilesAsEditorsSaveThem) {
  const ModelSpec clean = Must(ReadModelXml(kVersionOne)).spec();
  EXPECT_EQ(Must(ReadWith("\n", "\r\n")).spec(), clean);
  EXPECT_EQ(Must(ReadWith("<?xml", "\xEF\xBB\xBF<?xml")).spec(), clean);
  EXPECT_EQ(Must(ReadWith("0 -1 0", "0\t-1 <!-- feature -->\n0")).spec(), clean);
  EXPECT_EQ(Must(ReadWith("</rects>", "<_>0 0 0 0 0.</_></rects>")).spec(), clean);
}

TEST(ModelXml, NamesTheLineAndTheCause) {
  EXPECT_THAT(ReadWith("0.25", "0,25"), IsInvalid("line 7: \"0,25\" is not a number"));
  EXPECT_THAT(ReadWith(" 0.25", ""), IsInvalid("line 7: found 3 numbers"));
  EXPECT_THAT(ReadWith("12", "1e12"), IsInvalid("line 4: 1e+12 is not a whole number"));
  EXPECT_THAT(ReadWith("leafValues", "leaves"), IsInvalid("line 7: <leafValues> is missing"));
  EXPECT_THAT(ReadWith("HAAR", "SURF"), IsInvalid("\"SURF\" is not HAAR, LBP"));
  EXPECT_THAT(ReadWith("<version>1", "<version>2"), IsInvalid("format version 2"));
  EXPECT_THAT(ReadWith("stages>", "other>"), IsInvalid("use the cascade.xml"));
  EXPECT_THAT(ReadWith("opencv_storage", "html"), IsInvalid("web page"));
  EXPECT_THAT(ReadModelXml(std::string(kVersionOne, 300)), IsInvalid("cut short"));
  EXPECT_THAT(ReadModelXml(""), IsInvalid("empty"));
  EXPECT_THAT(ReadModelXml(std::string(3'000'000, '<')), IsInvalid("more elements"));
}

TEST(ModelXml, RandomModelsReadBackTheSame) {
  for (int seed = 0; seed < 30; ++seed) {
    test::Rng random(seed);
    const Model model = test::RandomModel(
        random,
        {.family = static_cast<FeatureFamily>(seed % 3), .max_tree_nodes = 5, .branches = true});
    EXPECT_TRUE(Must(ReadModelXml(WriteModelXml(model))).spec() == model.spec()) << seed;
  }
}

TEST(ModelXml, AnyLabelStaysTextForUsAndForOpenCv) {
  ModelSpec spec = Must(ReadModelXml(kVersionOne)).spec();
  for (const char* label : {"", " 12 ", "\"</label> & 'é' <!--\"", "\\"}) {
    spec.label = label;
    const std::string xml = WriteModelXml(Must(Model::Create(spec)));
    EXPECT_EQ(Must(ReadModelXml(xml)).spec().label, label);
    EXPECT_FALSE(test::OpenCvClassifier(xml).empty()) << label;
  }
}

// A stage of the old format with one tree of two splits.
std::string OldStage(int parent, int next) {
  constexpr char kFeature[] =
      "<feature><rects><_>0 0 4 4 -1.</_><_>0 2 4 2 2.</_></rects><tilted>0</tilted></feature>";
  return absl::StrCat("<_><trees><_><_>", kFeature,
                      "<threshold>0.5</threshold><left_node>1</left_node><right_val>7</right_val>",
                      "</_><_>", kFeature,
                      "<threshold>0.25</threshold><left_val>8</left_val><right_val>9</right_val>",
                      "</_></_></trees><stage_threshold>7.5</stage_threshold><parent>", parent,
                      "</parent><next>", next, "</next></_>");
}

ModelSpec ReadOld(const std::string& stages) {
  return Must(
             ReadModelXml(absl::StrCat(
                 "<opencv_storage><any type_id=\"opencv-haar-classifier\"><size>8 6</size><stages>",
                 stages, "</stages></any></opencv_storage>")))
      .spec();
}

TEST(ModelXml, ReadsTheOldFormatWithItsTreesAndBranches) {
  const ModelSpec spec = ReadOld(OldStage(-1, -1) + OldStage(0, 2) + OldStage(0, -1));
  EXPECT_EQ(spec.window, (Size{8, 6}));
  ASSERT_EQ(spec.stages.size(), 3);
  EXPECT_EQ(spec.stages[1].trees[0],
            (Tree{{{.feature = 2, .threshold = 0.5, .left = 1, .right = 0},
                   {.feature = 3, .threshold = 0.25, .left = -1, .right = -2}},
                  {7, 8, 9}}));
  EXPECT_EQ(spec.stages[1].parent, std::nullopt);
  EXPECT_EQ(spec.stages[2].parent, 0);
}

TEST(ModelXml, OldStagesWithoutSiblingsAreAChain) {
  EXPECT_EQ(ReadOld(OldStage(-1, -1) + OldStage(-1, -1)).stages[1].parent, std::nullopt);
}

}  // namespace
}  // namespace cascade
