#include "cascade/dataset/files.h"

#include <sys/stat.h>

#include <thread>

#include <gmock/gmock.h>

#include "tests/support/status.h"
#include "tests/support/temp_dir.h"

namespace cascade::test {
namespace {

namespace fs = std::filesystem;

TEST(ReadFile, ReadsUpToItsLimit) {
  const TempDir folder;
  const fs::path path = folder.path() / "a";
  Must(WriteFile(path, "12345"));
  EXPECT_EQ(Must(ReadFile(path, 5)), "12345");
  EXPECT_THAT(ReadFile(path, 4), IsInvalid("limit of 4 bytes"));
  EXPECT_THAT(ReadFile("/dev/zero", 1000), IsInvalid("limit"));
  EXPECT_EQ(Must(ReadFile(folder.Write("empty", ""))), "");
}

TEST(ReadFile, ReadsAPipeToItsEnd) {
  const TempDir folder;
  const fs::path pipe = folder.path() / "pipe";
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  const std::string sent(200'000, 'x');
  const std::jthread writer([&] { EXPECT_TRUE(WriteFile(pipe, sent).ok()); });
  EXPECT_EQ(Must(ReadFile(pipe)), sent);
}

TEST(Files, ErrorsNameTheCause) {
  const TempDir folder;
  EXPECT_THAT(ReadFile(folder.path() / "a"), Fails(absl::StatusCode::kNotFound, "No such file"));
  EXPECT_THAT(ReadFile(folder.path()), Fails(absl::StatusCode::kFailedPrecondition, "directory"));
  EXPECT_THAT(ListFiles(folder.path() / "a"), Fails(absl::StatusCode::kNotFound, "No such file"));
  EXPECT_THAT(WriteFile("/dev/full", "x"), Fails(absl::StatusCode::kResourceExhausted, "space"));
}

TEST(ListImages, IsSortedAndSkipsClutterPipesAndLoops) {
  const TempDir folder;
  const fs::path& root = folder.path();
  for (const char* name :
       {"b.PNG", "a/z.jpg", "c.heic", "notes.txt", "._b.PNG", ".cache/a.jpg", "__MACOSX/a.jpg"}) {
    folder.Write(name, "x");
  }
  fs::create_directory_symlink(root, root / "a/loop");
  ASSERT_EQ(mkfifo((root / "pipe.jpg").c_str(), 0600), 0);
  EXPECT_THAT(Must(ListImages(root)),
              testing::ElementsAre(root / "a/z.jpg", root / "b.PNG", root / "c.heic"));
}

}  // namespace
}  // namespace cascade::test
