#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/strings/str_format.h>
#include <gmock/gmock.h>

#include "cascade/dataset/load.h"
#include "tests/support/status.h"
#include "tests/support/temp_dir.h"

namespace cascade::test {

// Runs each test in a new working directory, so that paths and messages are short.
class DatasetTest : public testing::Test {
 protected:
  using Lines = std::vector<std::string>;

  DatasetTest() { std::filesystem::current_path(folder_.path()); }
  ~DatasetTest() override { std::filesystem::current_path(previous_); }

  static std::string Pgm(int width = 100, int height = 80) {
    return absl::StrFormat("P5 %d %d 255\n", width, height) + std::string(width * height, 'x');
  }

  void Write(const std::string& name, std::string_view text) { folder_.Write(name, text); }

  void WriteImages(const Lines& names) {
    for (const std::string& name : names) Write(name, Pgm());
  }

  // A line for each item: "a.jpg car 1,2,3,4; car 5,6,7,8 ignored", or "b.jpg crop".
  Lines Load(const DatasetSources& sources) {
    loaded_ = Must(LoadDataset(sources));
    Lines lines;
    for (const Item& item : loaded_.dataset.items) {
      std::string line = item.name;
      if (item.kind != ItemKind::kPhoto) line += item.kind == ItemKind::kCrop ? " crop" : " vec";
      for (const Object& object : item.objects) {
        if (&object != item.objects.data()) line += ';';
        if (!object.label.empty()) line += ' ' + object.label;
        const auto [x, y, width, height] = object.box;
        absl::StrAppendFormat(&line, " %d,%d,%d,%d%s", x, y, width, height,
                              object.ignored ? " ignored" : "");
      }
      lines.push_back(line);
    }
    return lines;
  }

  Lines LoadData(const std::string& path, const std::string& label = "") {
    return Load({.data = {path}, .label = label});
  }

  static std::string Refusal(const DatasetSources& sources) {
    const absl::Status status = LoadDataset(sources).status();
    EXPECT_EQ(status.code(), absl::StatusCode::kInvalidArgument);
    return std::string(status.message());
  }

  static std::string RefusalOf(const std::string& path) { return Refusal({.data = {path}}); }

  const std::filesystem::path previous_ = std::filesystem::current_path();
  TempDir folder_;
  LoadedDataset loaded_;
};

}  // namespace cascade::test
