#include "tests/core/dataset/dataset_fixture.h"

namespace cascade::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Paths : public DatasetTest {
 protected:
  Lines Resolve(const std::string& written) {
    Write("set/list.txt", written);
    return Load({.negatives = {"set/list.txt"}});
  }

  void WriteVoc(const std::string& file, const std::string& image) {
    Write(file, "<annotation><filename>" + image + "</filename></annotation>");
  }
};

TEST_F(Paths, AreRelativeToTheListOrElseToTheWorkingDirectory) {
  WriteImages({"set/neg/a.jpg", "neg/a.jpg", "neg/b.jpg", "c.jpg"});
  EXPECT_EQ(Resolve("neg/a.jpg\nneg/b.jpg\nc.jpg"), (Lines{"set/neg/a.jpg", "neg/b.jpg", "c.jpg"}));
}

TEST_F(Paths, MayComeFromAnotherMachine) {
  WriteImages({"set/a.jpg", "set/neg/a.jpg", "set/images/b.jpg"});
  EXPECT_THAT(Resolve(R"(.\neg\a.jpg)"), ElementsAre("set/neg/a.jpg"));
  EXPECT_THAT(Resolve(R"(C:\Users\Zoë\My Pictures\a.jpg)"), ElementsAre("set/a.jpg"));
  EXPECT_THAT(Resolve("/home/nobody/neg/a.jpg"), ElementsAre("set/neg/a.jpg"));
  EXPECT_THAT(Resolve(R"(\\server\share\b.jpg)"), ElementsAre("set/images/b.jpg"));
}

TEST_F(Paths, MayDifferInCaseAccentEncodingOrExtension) {
  WriteImages({"set/Neg/A.JPG", "set/e\xCC\x81.jpg", "set/c.png"});
  EXPECT_EQ(Resolve("neg/a.jpg\n\xC3\x89.jpg\nc.jpg"),
            (Lines{"set/Neg/A.JPG", "set/e\xCC\x81.jpg", "set/c.png"}));
}

TEST_F(Paths, NeverSettleForANamesake) {
  WriteImages({"set/neg/a.jpg", "set/test/a.jpg", "set/neg/b.jpg", "other/c.jpg", "set/d.png",
               "set/d.bmp"});
  for (const char* missing : {"a.jpg", "pos/b.jpg", "c.jpg", "d.jpg"}) {
    Write("set/info.dat", std::string(missing) + " 0");
    EXPECT_THAT(RefusalOf("set/info.dat"), HasSubstr(":1: cannot find the image")) << missing;
  }
}

TEST_F(Paths, AreSearchedForWithAWarning) {
  WriteImages({"set/holiday/a.jpg"});
  WriteVoc("set/boxes/a.xml", "a.jpg");
  EXPECT_THAT(LoadData("set"), ElementsAre("set/holiday/a.jpg"));
  EXPECT_THAT(loaded_.warnings, ElementsAre(HasSubstr("using set/holiday/a.jpg")));
}

TEST_F(Paths, FollowAnAnnotationThatWasRenamedWithItsImage) {
  WriteImages({"a.jpg", "a-flipped.jpg"});
  WriteVoc("a-flipped.xml", "a.jpg");
  EXPECT_THAT(LoadData("a-flipped.xml"), ElementsAre("a-flipped.jpg"));
}

TEST_F(Paths, AVocFolderIsAllItsAnnotationsUnlessASplitIsNamed) {
  WriteImages({"voc/JPEGImages/a.jpg", "voc/JPEGImages/b.jpg", "voc/SegmentationClass/a.png"});
  WriteVoc("voc/Annotations/a.xml", "a.jpg");
  WriteVoc("voc/Annotations/b.xml", "b");
  Write("voc/ImageSets/Main/car_train.txt", "b -1\n");
  EXPECT_EQ(LoadData("voc"), (Lines{"voc/JPEGImages/a.jpg", "voc/JPEGImages/b.jpg"}));
  EXPECT_THAT(LoadData("voc/ImageSets/Main/car_train.txt"), ElementsAre("voc/JPEGImages/b.jpg"));
  std::filesystem::current_path("voc/Annotations");
  EXPECT_THAT(LoadData("a.xml"), ElementsAre("../JPEGImages/a.jpg"));
}

TEST_F(Paths, StayTextInMessages) {
  Write("info.dat", "caf\xE9\x1B[2J.jpg 0");
  EXPECT_EQ(
      RefusalOf("info.dat"),
      R"(info.dat:1: cannot find the image "caf\xE9\x1B[2J.jpg"; is this file saved as UTF-8?)");
}

}  // namespace
}  // namespace cascade::test
