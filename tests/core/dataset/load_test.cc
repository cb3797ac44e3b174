#include "cascade/dataset/vec.h"
#include "tests/core/dataset/dataset_fixture.h"
#include "tests/core/image/image_files.h"

namespace cascade::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class Loading : public DatasetTest {
 protected:
  void WriteTable(const std::string& rows) {
    Write("t.csv", "filename,class,xmin,ymin,xmax,ymax,width,height\n" + rows);
  }
};

TEST_F(Loading, PlainImagesAreCropsOrBackgroundsByTheirOption) {
  WriteImages({"pos/b.JPG", "pos/a/z.png", "neg/a.pgm", "c.jpg"});
  Write("pos/Thumbs.db", "x");
  Write("list.txt", "c.jpg");
  EXPECT_EQ(Load({.positives = {"pos", "list.txt"}, .negatives = {"neg"}}),
            (Lines{"pos/a/z.png crop", "pos/b.JPG crop", "c.jpg crop", "neg/a.pgm"}));
  EXPECT_THAT(loaded_.warnings, testing::IsEmpty());
  EXPECT_EQ(loaded_.facts[0].size, (Size{100, 80}));
  EXPECT_THAT(LoadData("neg"), ElementsAre("neg/a.pgm crop"));
  EXPECT_THAT(loaded_.warnings, ElementsAre(HasSubstr("no labels found")));
  EXPECT_THAT(Refusal({.positives = {"neg"}, .negatives = {"./neg"}}), HasSubstr("both as a crop"));
}

TEST_F(Loading, AFolderSaysWhatItLeavesOut) {
  WriteImages({"set/a.jpg", "set/b.jpg", "set/c.jpg", "set/d.jpg"});
  Write("set/info.dat", "a.jpg 1 1 1 5 5");
  Write("set/bg.txt", "b.jpg");
  Write("set/test.txt", "c.jpg");
  EXPECT_EQ(LoadData("set"), (Lines{"set/b.jpg", "set/a.jpg 1,1,5,5"}));
  EXPECT_THAT(loaded_.warnings,
              ElementsAre(StartsWith("set/test.txt: not used"), StartsWith("set/c.jpg: left out")));
}

TEST_F(Loading, LabelledObjectsAreNeverBackground) {
  WriteImages({"a.jpg", "b.jpg"});
  Write("info.dat", "a.jpg 1 1 1 5 5");
  EXPECT_EQ(Load({.data = {"info.dat"}, .negatives = {"."}}), (Lines{"a.jpg 1,1,5,5", "./b.jpg"}));
  EXPECT_EQ(Load({.negatives = {"."}}), (Lines{"./a.jpg 1,1,5,5 ignored", "./b.jpg"}));
}

TEST_F(Loading, ListsTheLabelsWhenNoneOrAWrongOneIsChosen) {
  WriteImages({"a.jpg", "b.jpg"});
  WriteTable("a.jpg,bus,1,1,5,5\na.jpg,car,2,2,5,5\nb.jpg,car,1,1,5,5\n");
  const std::string listing = R"("car" (2), "bus" (1))";
  EXPECT_THAT(RefusalOf("t.csv"), AllOf(HasSubstr("--label"), EndsWith(listing)));
  EXPECT_THAT(Refusal({.data = {"t.csv"}, .label = "Car"}),
              AllOf(HasSubstr("\"Car\""), EndsWith(listing)));
  EXPECT_EQ(LoadData("t.csv", "bus"), (Lines{"a.jpg bus 1,1,4,4", "b.jpg"}));
  WriteTable("a.jpg,bus,1,1,5,5\n");
  Load({.data = {"t.csv"}});
  EXPECT_EQ(loaded_.label, "bus");
}

TEST_F(Loading, WarnsOfALabelSpelledTwoWays) {
  WriteImages({"a.jpg"});
  WriteTable("a.jpg,Car,1,1,5,5\na.jpg,car,2,2,5,5\n");
  LoadData("t.csv", "car");
  EXPECT_THAT(loaded_.warnings, ElementsAre(HasSubstr("\"Car\" (1)")));
}

TEST_F(Loading, PhotosWithUnreadableLabelsAreNotTakenForCrops) {
  WriteImages({"set/a.jpg"});
  Write("set/a.json", R"({"regions": []})");
  EXPECT_THAT(RefusalOf("set"), HasSubstr("set/a.json: the file is empty or in no known format"));
  EXPECT_THAT(Load({.positives = {"set"}}), ElementsAre("set/a.jpg crop"));
}

TEST_F(Loading, MendsBoxesOrSaysWhyNot) {
  WriteImages({"a.jpg"});
  WriteTable(
      "a.jpg,c,40.4,60,9.5,20\na.jpg,c,-5,70,1e300,90\na.jpg,c,3,3,3,9\na.jpg,c,10,20,40,60");
  EXPECT_THAT(LoadData("t.csv"), ElementsAre("a.jpg c 10,20,30,40; c 0,70,100,10"));
  EXPECT_THAT(loaded_.warnings, ElementsAre("t.csv:4: left out a shape that has no area",
                                            "t.csv:5: left out a box that is given twice"));
}

TEST_F(Loading, ReportsAllProblemsTogether) {
  WriteImages({"a.jpg"});
  Write("b.jpg", "<html>");
  WriteTable("gone.jpg,c,1,1,5,5\na.jpg,c,100,1,120,5\na.jpg,c,1,1,5,5,200,160\nb.jpg,c,1,1,5,5\n");
  EXPECT_THAT(
      Refusal({.data = {"t.csv"}, .negatives = {"nowhere"}}),
      AllOf(StartsWith("5 problems"), HasSubstr("\nt.csv:2: cannot find the image"),
            HasSubstr("\nt.csv:3: the box from (100, 1) to (120, 5) lies outside"),
            HasSubstr("\nt.csv:4: the labels are for an image of 200x160"),
            HasSubstr("\nb.jpg: the file is an HTML"), HasSubstr("\nnowhere: No such file")));
  std::filesystem::create_directory("empty");
  EXPECT_THAT(RefusalOf("empty"), HasSubstr("holds no images"));
}

TEST_F(Loading, CountsTheProblemsThatItDoesNotList) {
  std::string list;
  for (int i = 0; i < 150; ++i) list += "gone.jpg\n";
  Write("bg.txt", list);
  EXPECT_THAT(RefusalOf("bg.txt"), AllOf(StartsWith("150 problems"), EndsWith("\nand 50 more")));
}

TEST_F(Loading, PutsBoxesInTheUprightPicture) {
  Write("a.jpg", JpegWithOrientation(EncodeWithOpenCv(".jpg", Noise(CV_8UC1, {100, 80})), 6));
  WriteTable("a.jpg,c,10,85,30,95,80,100");
  EXPECT_THAT(LoadData("t.csv"), ElementsAre("a.jpg c 10,85,20,10"));
  WriteTable("a.jpg,c,85,50,95,70,100,80");  // The same object, labelled on the stored pixels.
  EXPECT_THAT(LoadData("t.csv"), ElementsAre("a.jpg c 10,85,20,10"));
  EXPECT_THAT(loaded_.warnings, ElementsAre(HasSubstr("EXIF")));
}

TEST_F(Loading, FindsACutOffJpegAlwaysAndDamageWithinOneIfAsked) {
  const std::string jpeg = EncodeWithOpenCv(".jpg", Noise(CV_8UC3, {400, 400}));
  Write("a.jpg", jpeg.substr(0, jpeg.size() / 2));
  EXPECT_THAT(Refusal({.negatives = {"a.jpg"}}), HasSubstr("cut off"));
  Write("a.jpg", jpeg + "a phone's own data");
  EXPECT_THAT(Load({.negatives = {"a.jpg"}}), ElementsAre("a.jpg"));
  Write("a.jpg", jpeg.substr(0, jpeg.size() / 2) + "\xFF\xD9");
  EXPECT_THAT(Load({.negatives = {"a.jpg"}}), ElementsAre("a.jpg"));
  EXPECT_THAT(Refusal({.negatives = {"a.jpg"}, .check_pixels = true}), HasSubstr("cut off"));
}

TEST_F(Loading, CountsWhatAVecHolds) {
  const uint8_t pixels[16] = {};
  std::string vec = WriteVec(std::vector<ImageView>(3, {pixels, 4, 4, 4}));
  vec[0] = 9;
  Write("set/a.vec", vec);
  EXPECT_THAT(Load({.positives = {"set"}}), ElementsAre("set/a.vec vec"));
  EXPECT_EQ(loaded_.facts[0].samples, 3);
  EXPECT_THAT(loaded_.warnings,
              ElementsAre("set/a.vec: the header says 9 samples, but the file holds 3"));
  EXPECT_THAT(Refusal({.negatives = {"set/a.vec"}}), HasSubstr("not backgrounds"));
}

}  // namespace
}  // namespace cascade::test
