#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "tests/core/dataset/dataset_fixture.h"

namespace cascade::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Formats = DatasetTest;

struct Sample {
  const char* file;
  const char* format;
  const char* text;
};

// Each gives "é 1.jpg" a car from (10, 20) to (40, 60).
constexpr Sample kSamples[] = {
    {"info.dat", "OpenCV info", "é 1.jpg 1 10 20 30 40\n"},
    {"a.csv", "CSV", "filename,class,xmin,ymin,xmax,ymax\né 1.jpg,car,10,20,40,60\n"},
    {"é 1.txt", "YOLO", "0 0.25 0.5 0.3 0.5\n"},
    {"a.xml", "Pascal VOC", R"(<?xml version="1.0"?>
      <annotation><filename>é 1.jpg</filename><object><name>car</name>
      <bndbox><xmin>10</xmin><ymin>20</ymin><xmax>40</xmax><ymax>60</ymax></bndbox>
      </object></annotation>)"},
    {"a.xml", "LabelMe XML", R"(<annotation><filename>
      é 1.jpg
      </filename><object><name> car </name><polygon><pt><x>10</x><y>20</y></pt>
      <pt><x>40</x><y>30</y></pt><pt><x>20</x><y>60</y></pt></polygon></object></annotation>)"},
    {"a.xml", "dlib XML", R"(<?xml version='1.0' encoding='ISO-8859-1'?>
      <dataset><images><image file='é 1.jpg'>
      <box top='20' left='10' width='30' height='40'><label>car</label></box>
      </image></images></dataset>)"},
    {"a.json", "labelme JSON", R"({"imagePath": "é 1.jpg", "imageData": null, "shapes": [
      {"label": "car", "shape_type": "rectangle", "points": [[40.2, 19.7], [10.4, 60]]}]})"},
    {"a.json", "COCO", R"({"images": [{"id": 7, "file_name": "é 1.jpg"}],
      "categories": [{"id": 3, "name": "car"}],
      "annotations": [{"image_id": 7, "category_id": 3, "bbox": [10, 20, 30, 40]}]})"},
};

// Enough for the samples, whose characters all fit in one byte of Latin-1.
std::string AsUtf16(const std::string& text) {
  std::string bytes = "\xFF\xFE";
  for (const char c : absl::StrReplaceAll(text, {{"é", "\xE9"}})) bytes += {c, '\0'};
  return bytes;
}

TEST_F(Formats, AllGiveTheSameBoxHoweverTheyWereSaved) {
  for (const Sample& sample : kSamples) {
    const std::string clean = sample.text;
    for (const std::string& text :
         {clean, "\xEF\xBB\xBF" + absl::StrReplaceAll(clean, {{"\n", "\r\n"}}),
          absl::StrReplaceAll(clean, {{"\n", "\r"}}),
          absl::StrReplaceAll(clean, {{"\n", " \t\n\n"}}), AsUtf16(clean)}) {
      SCOPED_TRACE(text);
      std::filesystem::remove_all("set");
      WriteImages({"set/é 1.jpg"});
      Write("set/.DS_Store", "\1\2");
      Write("set/._a.xml", "\1\2");
      Write(std::string("set/") + sample.file, text);
      for (const std::string& path : {std::string("set"), std::string("set/") + sample.file}) {
        EXPECT_THAT(LoadData(path),
                    ElementsAre(testing::MatchesRegex("set/é 1.jpg( car| 0)? 10,20,30,40")));
        EXPECT_THAT(loaded_.formats, ElementsAre(sample.format));
        EXPECT_THAT(loaded_.warnings, IsEmpty());
      }
    }
  }
}

TEST_F(Formats, InfoTakesTabsQuotesCommentsAndBackgrounds) {
  WriteImages({"a.jpg", "b 2 3.jpg", "c.jpg"});
  Write("info.dat", "# cars\na.jpg\t2\t1 2 3 4   5 6 7 8\n\"b 2 3.jpg\" 1 1 1 9 9\nc.jpg 0");
  EXPECT_EQ(LoadData("info.dat"), (Lines{"a.jpg 1,2,3,4; 5,6,7,8", "b 2 3.jpg 1,1,9,9", "c.jpg"}));
}

TEST_F(Formats, VocIgnoresDifficultButNotTruncatedObjects) {
  WriteImages({"a.jpg"});
  Write("a.xml", R"(<annotation><size><width>0</width><height>0</height></size>
    <object><name>car</name><truncated>1</truncated><occluded>1</occluded>
      <part><name>wheel</name></part>
      <bndbox><xmin>1</xmin><ymin>1</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object>
    <object><name>car</name><difficult>1</difficult>
      <bndbox><xmin>2</xmin><ymin>2</ymin><xmax>9</xmax><ymax>9</ymax></bndbox></object>
    </annotation>)");
  EXPECT_THAT(LoadData("a.xml"), ElementsAre("a.jpg car 1,1,8,8; car 2,2,7,7 ignored"));
}

TEST_F(Formats, LabelMeKeepsOutlinesAndIgnoresPartialObjects) {
  WriteImages({"Images/street/a.jpg"});
  std::string xml = "<annotation><filename>a.jpg</filename><folder>street</folder>";
  int x = 0;
  for (const char* fields :
       {"<name>car</name><occluded>no</occluded>", "<name>car crop</name>",
        "<name>car</name><occluded>yes</occluded>", "<name>car</name><deleted>1</deleted>",
        "<name>car</name><attributes>red, occluded</attributes>"}) {
    absl::StrAppendFormat(
        &xml,
        "<object>%s<polygon><pt><x>%d</x><y>0</y></pt><pt><x>10</x><y>2.5</y></pt>"
        "<pt><x>8</x><y>5</y></pt></polygon></object>",
        fields, x++);
  }
  Write("Annotations/street/a.xml", xml + R"(<object><name>crop</name><segm><box><xmin>1</xmin>
    <ymin>1</ymin><xmax>3</xmax><ymax>3</ymax></box></segm></object></annotation>)");
  EXPECT_THAT(LoadData("Annotations", "crop"), ElementsAre("Images/street/a.jpg crop 1,1,2,2"));
  EXPECT_THAT(LoadData("Annotations", "car"),
              ElementsAre("Images/street/a.jpg car 0,0,10,5; car 1,0,9,5 ignored; "
                          "car 2,0,8,5 ignored; car 4,0,6,5 ignored"));
  EXPECT_THAT(loaded_.dataset.items[0].objects[0].outline,
              ElementsAre(Point{0, 0}, Point{10, 2.5}, Point{8, 5}));
}

TEST_F(Formats, LabelmeReadsCirclesGroupsAndEmbeddedImages) {
  Write("a.json", R"({"imagePath": "a.json", "imageData": ")" + absl::Base64Escape(Pgm()) + R"(",
    "shapes": [{"label": "a", "shape_type": "circle", "points": [[20, 20], [23, 24]]},
      {"label": "a", "group_id": 1, "points": [[0, 0], [5, 0], [5, 5]]},
      {"label": "a", "group_id": 1, "points": [[8, 8], [9, 8], [9, 9]]},
      {"label": "a", "shape_type": "line", "points": [[1, 1], [7, 7]]},
      {"label": "__ignore__", "shape_type": "rectangle", "points": [[1, 1], [7, 7]]}]})");
  EXPECT_THAT(LoadData("a.json"), ElementsAre("a.json a 15,15,10,10; a 0,0,9,9; 1,1,6,6 ignored"));
  EXPECT_THAT(loaded_.warnings, ElementsAre("a.json:5: left out a shape that has no area"));
  EXPECT_EQ(Must(ReadItemFile(loaded_.dataset.items[0])), Pgm());
}

TEST_F(Formats, CocoIgnoresCrowdsAndKeepsEmptyPhotos) {
  WriteImages({"train2017/a.jpg", "train2017/b.jpg", "val2017/a.jpg"});
  Write("annotations/instances_train2017.json", R"({"categories": [{"id": 1, "name": "cat"}],
    "images": [{"id": "x", "file_name": "a.jpg"}, {"id": 2, "file_name": "b.jpg"}],
    "annotations": [{"image_id": "x", "category_id": 1, "iscrowd": 1, "bbox": [1, 2, 3, 4]},
      {"image_id": "x", "category_id": "1", "segmentation": [[0, 0, 9, 0, 9, 5]]}]})");
  EXPECT_EQ(LoadData("annotations/instances_train2017.json"),
            (Lines{"train2017/a.jpg cat 1,2,3,4 ignored; cat 0,0,9,5", "train2017/b.jpg"}));
}

TEST_F(Formats, DlibNamesTheBoxesThatLackALabelWhereOthersHaveOne) {
  WriteImages({"a.jpg"});
  Write("a.xml", R"(<dataset><images><image file='a.jpg'>
    <box top='1' left='1' width='5' height='5'><label>dog</label></box>
    <box top='2' left='2' width='5' height='5'/>
    <box top='3' left='3' width='5' height='5' ignore='1'/></image></images></dataset>)");
  EXPECT_THAT(LoadData("a.xml", "dog"), ElementsAre("a.jpg dog 1,1,5,5; 3,3,5,5 ignored"));
  EXPECT_EQ(loaded_.label_counts.at("unlabelled"), 1);
}

TEST_F(Formats, CsvTakesWhatSpreadsheetsWrite) {
  WriteImages({"a;1.jpg", "b.jpg"});
  Write("a.csv",
        "My labels;;\n"
        "Label;X Min;Y_MIN;\"xmax\";ymax;Width;Height;File Name;\n"
        ";;;;;;;;\n"
        "\"the \"\"big\"\" one\"; 9,6;20;40;60;100;80;\"a;1.jpg\";\n"
        "small;1;1;5;3;4;2;\"a;1.jpg\"\n"
        ";;;;;;;b.jpg\n");
  EXPECT_THAT(LoadData("a.csv", "the \"big\" one"),
              ElementsAre(testing::EndsWith("one 10,20,30,40"), "b.jpg"));
  EXPECT_THAT(LoadData("a.csv", "small"), ElementsAre("a;1.jpg small 1,1,4,2", "b.jpg"));
}

TEST_F(Formats, CsvTellsACommentFromANameThatStartsLikeOne) {
  WriteImages({"#1.jpg"});
  Write("a.csv", "filename,class,xmin,ymin,xmax,ymax\n# from Monday\n#1.jpg,car,1,1,5,5\n");
  EXPECT_THAT(LoadData("a.csv"), ElementsAre("#1.jpg car 1,1,4,4"));
}

TEST_F(Formats, EachNamesTheLineAtFault) {
  WriteImages({"a.jpg"});
  const std::string header = "filename,class,xmin,ymin,xmax,ymax\n";
  const std::string coco = R"({"categories": [{"id": 1, "name": "cat"}],
    "images": [{"id": 1, "file_name": "a.jpg"}], "annotations": [
    )";
  const struct {
    std::string file, text, message;
  } cases[] = {
      {"i.dat", "a.jpg 0\n\na.jpg 2 1 1 5 5", "i.dat:3: the count is 2, but 4 numbers follow"},
      {"i.dat", "a.jpg 1 1 1 5 x", "i.dat:1: a value is \"x\", not a number"},
      {"i.dat", "a.jpg 1 1 1 5 nan", "i.dat:1: a value is \"nan\""},
      {"i.dat", "a.jpg 0\na.jpg", "i.dat:2: the count of objects is missing"},
      {"t.csv", header + "a.jpg,car,1,1,,5", "t.csv:2: xmax is missing"},
      {"t.csv", header + "a.jpg,car,1,5,1,5,9,5", "t.csv:2: the row has 8 cells"},
      {"t.csv", header + "a.jpg,\"car,1,1,5,5\n", "t.csv:2: a quote is opened"},
      {"t.csv", "a.jpg,car,1,1,5,5\n", "t.csv: the table needs a header"},
      {"a.xml", "<annotation>\n<object>\n<name>", "a.xml:3: the XML is damaged or cut off"},
      {"a.xml", "<annotation>\n<object><name>c</name></object></annotation>",
       "a.xml:2: the object"},
      {"a.xml", "<opencv_storage/>", "a.xml: the file is empty or in no known format"},
      {"a.json", "{\n\"shapes\": [\n,", "a.json:3: the JSON is damaged or cut off"},
      {"a.json", "{\"shapes\": [\n{\"label\": \"c\", \"points\": 1}]}", "a.json:2: a shape needs"},
      {"a.json", R"({"shapes": [{"label": "c", "points": [], "shape_type": "cuboid"}]})", "cuboid"},
      {"a.json", std::string(100'000, '['), "a.json:1: the JSON is nested"},
      {"a.json", coco + R"({"id": 9, "image_id": 2}]})",
       "a.json:3: annotation \"9\" has the image"},
      {"a.json", coco + R"({"image_id": 1, "category_id": 2}]})", "the category_id \"2\""},
      {"a.json", coco + R"({"image_id": 1, "category_id": 1, "bbox": [1]}]})", "needs a \"bbox\""},
  };
  for (const auto& [file, text, message] : cases) {
    Write(file, text);
    EXPECT_THAT(RefusalOf(file), AllOf(HasSubstr(message), testing::Not(HasSubstr("\n"))));
  }
}

}  // namespace
}  // namespace cascade::test
