#include "cascade/dataset/yolo_configs.h"

#include <utility>

#include "cascade/dataset/image_finder.h"

namespace cascade {

namespace fs = std::filesystem;

YoloConfig YoloConfigs::Read(const fs::path& file) {
  const auto text = ReadLabelText(file);
  if (text.ok()) return ParseYoloConfig(*text, file, errors_);
  errors_.Add(file, 0, text.status());
  return {};
}

const std::optional<YoloConfig>& YoloConfigs::In(const fs::path& folder) {
  const auto [cached, is_new] = by_folder_.try_emplace(folder / "");
  std::optional<YoloConfig>& found = cached->second;
  if (!is_new) return found;
  for (const char* name : {"data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names",
                           "classes.names", "_darknet.labels"}) {
    if (std::error_code ignored; !fs::exists(folder / name, ignored)) continue;
    if (YoloConfig config = Read(folder / name); !config.names.empty()) {
      found = std::move(config);
      break;
    }
  }
  return found;
}

const YoloConfig& YoloConfigs::Above(fs::path folder) {
  for (int i = 0; i < 3; ++i, folder = Parent(folder)) {
    if (const std::optional<YoloConfig>& config = In(folder)) return *config;
  }
  return none_;
}

}  // namespace cascade
