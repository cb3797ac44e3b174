#include "tests/core/dataset/dataset_fixture.h"

namespace cascade::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class Yolo : public DatasetTest {
 protected:
  static constexpr char kBox[] = "1 0.25 0.5 0.3 0.5\n";
};

TEST_F(Yolo, UsesOnlyTheTrainingSplitOfARoboflowExport) {
  Write("set/data.yaml", "train: ../train/images\nval: ../valid/images\nnames: ['pole', 'sign']");
  WriteImages({"set/train/images/a.jpg", "set/train/images/b.jpg", "set/train/images/c.jpg",
               "set/valid/images/a.jpg"});
  Write("set/train/labels/a.txt", kBox);
  Write("set/train/labels/b.txt", "");
  Write("set/valid/labels/a.txt", "0 0.5 0.5 1 1");
  for (const char* path : {"set/data.yaml", "set", "set/", "set/train", "set/train/images"}) {
    EXPECT_THAT(LoadData(path), ElementsAre("set/train/images/a.jpg sign 10,20,30,40",
                                            "set/train/images/b.jpg", "set/train/images/c.jpg"))
        << path;
  }
  EXPECT_THAT(LoadData("set/valid"), ElementsAre("set/valid/images/a.jpg pole 0,0,100,80"));
  LoadData("set");
  EXPECT_THAT(loaded_.warnings, ElementsAre(HasSubstr("only the training split")));
}

TEST_F(Yolo, ReadsUltralyticsLayoutWithARootFromAnotherMachine) {
  Write("cars.yaml", "path: C:\\Users\\me\\set\ntrain: [images/one]\nnames:\n  0: a\n  1: car\n");
  WriteImages({"images/one/a.PNG", "images/two/a.PNG"});
  Write("labels/one/a.txt", "1 0.1 0.25 0.4 0.25 0.2 0.75\n");
  EXPECT_THAT(LoadData("cars.yaml"), ElementsAre("images/one/a.PNG car 10,20,30,40"));
  EXPECT_EQ(loaded_.dataset.items[0].objects[0].outline.size(), 3);
}

TEST_F(Yolo, ReadsLabelsBesideTheImagesAndDarknetsLists) {
  Write("obj/classes.txt", "#\r\n\r\nstop sign\r\n");
  WriteImages({"obj/a.jpg", "obj/b.jpg"});
  Write("obj/a.txt", kBox);
  Write("train.txt", "data/obj/a.jpg\n");
  const std::string first = "obj/a.jpg stop sign 10,20,30,40";
  EXPECT_THAT(LoadData("obj"), ElementsAre(first, "obj/b.jpg"));
  EXPECT_THAT(LoadData("obj/classes.txt"), ElementsAre(first, "obj/b.jpg"));
  EXPECT_THAT(LoadData("train.txt"), ElementsAre(first));
}

TEST_F(Yolo, ReportsEveryBadLine) {
  Write("classes.txt", "a\nb\n");
  WriteImages({"a.jpg", "b.jpg"});
  Write("a.txt", "2 0.5 0.5 0.1 0.1\n0 50 40 10 10\n0.5 0.5 0.5 0.1 0.1\n");
  Write("b.txt", "0 0.5 0.5 0.1\n");
  Write("c.txt", kBox);
  EXPECT_THAT(RefusalOf("."), AllOf(HasSubstr("a.txt:1: class 2 is not among the 2 in"),
                                    HasSubstr("a.txt:2: YOLO's coordinates are fractions"),
                                    HasSubstr("a.txt:3: the class must be a whole number"),
                                    HasSubstr("b.txt:1: expected a class and then a box"),
                                    HasSubstr("c.txt: cannot find exactly one image named \"c\"")));
}

TEST_F(Yolo, ReportsABadConfiguration) {
  Write("data.yaml", "names: [a]\ntrain: gone/images\n");
  EXPECT_EQ(RefusalOf("data.yaml"), "data.yaml:2: cannot find the training split \"gone/images\"");
  Write("data.yaml", "train: x\nnames: [a\n");
  EXPECT_THAT(RefusalOf("data.yaml"), HasSubstr("data.yaml:3: cannot read the YAML"));
}

}  // namespace
}  // namespace cascade::test
