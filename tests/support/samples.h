#pragma once

#include <filesystem>
#include <string>

#include "cascade/dataset/files.h"
#include "cascade/image/decode.h"
#include "cascade/model/xml.h"
#include "tests/support/status.h"

// Real files, from Debian's opencv-data and python-matplotlib-data.
namespace cascade::test {

inline constexpr char kStockCascades[] = "/usr/share/opencv4";
inline constexpr char kPortrait[] = "/usr/share/matplotlib/mpl-data/sample_data/grace_hopper.jpg";

// `name` is such as "lbpcascades/lbpcascade_frontalface.xml".
inline Model StockModel(const std::filesystem::path& name) {
  return Must(ReadModelXml(Must(ReadFile(kStockCascades / name))));
}

inline Image Portrait(PixelFormat format = PixelFormat::kGrey) {
  return Must(DecodeImage(Must(ReadFile(kPortrait)), format));
}

}  // namespace cascade::test
