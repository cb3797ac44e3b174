#include "cascadectl/detect_output.h"

#include <algorithm>
#include <map>
#include <set>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/text.h"
#include "cascade/image/decode.h"
#include "cascade/image/draw.h"
#include "cascade/wire/geometry.h"
#include "cascade/wire/json.h"
#include "cascadectl/command.h"
#include "cascadectl/output.h"
#include "cascadectl/save.h"

namespace cascade::cli {
namespace {

namespace fs = std::filesystem;

fs::path Resolved(const fs::path& path) {
  std::error_code unreadable;
  return fs::weakly_canonical(fs::absolute(path), unreadable);
}

}  // namespace

absl::StatusOr<std::vector<InputImage>> ExpandFolders(
    const std::vector<fs::path>& paths, const std::vector<fs::path>& skipped_folders) {
  std::vector<InputImage> images;
  for (const fs::path& path : paths) {
    if (std::error_code missing; !fs::is_directory(path, missing)) {
      images.push_back({path, path.filename()});
      continue;
    }
    const absl::StatusOr<std::vector<fs::path>> files = ListImages(path);
    if (!files.ok()) return AboutFile(path, files.status());
    if (files->empty()) return AboutFile(path, absl::NotFoundError("no images in this folder"));
    std::vector<std::string> skipped;
    for (const fs::path& folder : skipped_folders) {
      if (!folder.empty())
        skipped.push_back(Resolved(folder / "").lexically_relative(Resolved(path)) / "");
    }
    for (const fs::path& file : *files) {
      const fs::path name = file.lexically_relative(path);
      const auto holds = [&](const std::string& folder) {
        return name.native().starts_with(folder);
      };
      if (std::ranges::none_of(skipped, holds)) images.push_back({file, name});
    }
  }
  return images;
}

std::string ResultJson(const fs::path& image, const absl::StatusOr<v1::DetectResponse>& result) {
  return result.ok() ? wire::DetectionsJson(*result, image.native())
                     : wire::ErrorJson(result.status(), image.native());
}

void PrintResult(const fs::path& image, const v1::DetectResponse& response) {
  Print(absl::StrFormat("%s (%dx%d): %d found", Printable(image.native()), response.width(),
                        response.height(), response.detections_size()));
  if (response.detections().empty()) return;
  Table table = {{"", "X", "Y", "WIDTH", "HEIGHT", "SCORE", "NEIGHBORS", "LABEL"}};
  for (const v1::Detection& found : response.detections()) {
    const v1::Box& box = found.box();
    table.push_back({"", absl::StrCat(box.x()), absl::StrCat(box.y()), absl::StrCat(box.width()),
                     absl::StrCat(box.height()), absl::StrFormat("%.2f", found.score()),
                     absl::StrCat(found.neighbors()), found.label()});
  }
  PrintTable(table);
}

std::vector<fs::path> PlanDrawings(const std::vector<InputImage>& images, const fs::path& folder) {
  std::set<fs::path> taken;
  for (const InputImage& image : images) taken.insert(Resolved(image.path));
  std::map<fs::path, int> copies;  // The numbers that each name has used.
  std::vector<fs::path> targets;
  for (const InputImage& image : images) {
    fs::path target = folder / image.name;
    if (!NamesJpegOrPng(target)) target.replace_extension(".png");
    const fs::path first_choice = target;
    while (!taken.insert(Resolved(target)).second) {
      const int copy = ++copies[first_choice];
      target.replace_filename(absl::StrCat(first_choice.stem().native(), ".boxes",
                                           copy == 1 ? "" : absl::StrCat(copy),
                                           first_choice.extension().native()));
    }
    targets.push_back(target);
  }
  return targets;
}

absl::Status Draw(std::string_view encoded, const v1::DetectResponse& response,
                  const fs::path& target) {
  CASCADE_ASSIGN_OR_RETURN(Image image, DecodeImage(encoded, PixelFormat::kRgb));
  std::vector<LabelledBox> boxes;
  for (const v1::Detection& found : response.detections()) {
    const std::string label = response.models_size() > 1 ? found.label() + " " : "";
    boxes.push_back({wire::FromProto(found.box()), absl::StrFormat("%s%.1f", label, found.score()),
                     PaletteColour(found.model_index())});
  }
  DrawBoxes(boxes, image);
  return SavePicture(target, image);
}

}  // namespace cascade::cli
