#include <algorithm>
#include <cmath>
#include <system_error>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <nlohmann/json.hpp>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/report/contact_sheet.h"
#include "cascadectl/command_list.h"
#include "cascadectl/output.h"
#include "cascadectl/save.h"
#include "cascadectl/session.h"
#include "cascadectl/upload_display.h"

namespace cascade::cli {
namespace {

namespace fs = std::filesystem;

struct InspectValues {
  DatasetSources sources;
  fs::path draw;
};

struct Quantile {
  const char* key;
  const char* heading;
  double share;
};

constexpr Quantile kQuantiles[] = {{"min", "MIN", 0},
                                   {"p10", "10%", 0.1},
                                   {"median", "MEDIAN", 0.5},
                                   {"p90", "90%", 0.9},
                                   {"max", "MAX", 1}};

struct Measure {
  const char* key;
  const char* heading;
  std::vector<double> sorted;

  double At(const Quantile& quantile) const {
    return std::round(100 * sorted[std::lround(quantile.share * (sorted.size() - 1))]) / 100;
  }
};

// A sample in a .vec counts as a crop, and a crop as an image with one object.
struct Summary {
  size_t images = 0;
  size_t objects = 0;
  size_t ignored = 0;
  size_t crops = 0;
  size_t backgrounds = 0;
  std::vector<Measure> measures;
};

Summary Summarise(const LoadedDataset& loaded) {
  Summary summary;
  std::vector<Size> images;
  std::vector<Size> objects;
  for (size_t i = 0; i < loaded.facts.size(); ++i) {
    const Item& item = loaded.dataset.items[i];
    const auto [size, samples] = loaded.facts[i];
    if (item.kind != ItemKind::kPhoto) {
      summary.crops += samples;
      images.insert(images.end(), samples, size);
      objects.insert(objects.end(), samples, size);
      continue;
    }
    images.push_back(size);
    if (samples == 0) ++summary.backgrounds;
    summary.ignored += item.objects.size() - samples;
    for (const Object& object : item.objects) {
      if (!object.ignored) objects.push_back(object.box.size());
    }
  }
  summary.images = images.size();
  summary.objects = objects.size();
  const auto measure = [&](const char* key, const char* heading, const std::vector<Size>& sizes,
                           double (*value)(Size)) {
    std::vector<double> values(sizes.size());
    std::ranges::transform(sizes, values.begin(), value);
    std::ranges::sort(values);
    if (!values.empty()) summary.measures.push_back({key, heading, std::move(values)});
  };
  const auto width = [](Size size) { return 1.0 * size.width; };
  const auto height = [](Size size) { return 1.0 * size.height; };
  measure("image_width", "image width", images, width);
  measure("image_height", "image height", images, height);
  measure("object_width", "object width", objects, width);
  measure("object_height", "object height", objects, height);
  measure("object_aspect", "width / height", objects,
          [](Size size) { return 1.0 * size.width / size.height; });
  return summary;
}

void PrintAsJson(const LoadedDataset& loaded, const Summary& summary) {
  nlohmann::ordered_json json = {{"images", summary.images},   {"objects", summary.objects},
                                 {"ignored", summary.ignored}, {"backgrounds", summary.backgrounds},
                                 {"crops", summary.crops},     {"formats", loaded.formats},
                                 {"label", loaded.label},      {"labels", loaded.label_counts},
                                 {"warnings", loaded.warnings}};
  for (const Measure& measure : summary.measures) {
    for (const Quantile& quantile : kQuantiles)
      json[measure.key][quantile.key] = measure.At(quantile);
  }
  Print(json.dump(-1, ' ', /*ensure_ascii=*/true, nlohmann::json::error_handler_t::replace));
}

void PrintAsText(const LoadedDataset& loaded, const Summary& summary) {
  std::vector<std::string> kinds;
  for (const auto& [count, kind] :
       {std::pair{summary.images - summary.crops - summary.backgrounds, "with boxes"},
        {summary.crops, "cropped to the object"},
        {summary.backgrounds, "of background"}}) {
    if (count > 0) kinds.push_back(absl::StrCat(count, " ", kind));
  }
  Table counts = {
      {"Format", absl::StrJoin(loaded.formats, ", ")},
      {"Images", absl::StrJoin(kinds, ", ")},
      {"Objects", absl::StrCat(summary.objects, loaded.label.empty() ? "" : " ", loaded.label)},
      {"Ignored", absl::StrCat(summary.ignored)}};
  std::vector<std::string> others;
  for (const auto& [label, count] : loaded.label_counts) {
    if (label != loaded.label) others.push_back(absl::StrCat(count, " ", label));
  }
  if (!others.empty()) counts.push_back({"Not chosen", absl::StrJoin(others, ", ")});
  PrintTable(counts);

  Table sizes = {{""}};
  for (const Quantile& quantile : kQuantiles) sizes[0].emplace_back(quantile.heading);
  for (const Measure& measure : summary.measures) {
    sizes.push_back({measure.heading});
    for (const Quantile& quantile : kQuantiles)
      sizes.back().push_back(absl::StrCat(measure.At(quantile)));
  }
  Print("");
  PrintTable(sizes);
}

absl::Status WriteSheet(const LoadedDataset& loaded, fs::path path) {
  if (!HasImageExtension(path)) path /= "contact-sheet.jpg";
  if (!NamesJpegOrPng(path)) {
    return UsageError("--draw takes a .jpg or .png file, or a folder");
  }
  std::error_code ignored;
  if (fs::exists(path, ignored) && std::ranges::any_of(loaded.dataset.items, [&](const Item& item) {
        return fs::equivalent(item.name, path, ignored);
      })) {
    return AboutFile(path, absl::AlreadyExistsError("--draw would overwrite an image of the data"));
  }
  CASCADE_ASSIGN_OR_RETURN(const Image sheet, DrawContactSheet(loaded));
  CASCADE_RETURN_IF_ERROR(SavePicture(path, sheet));
  Note(absl::StrCat("Drew ", path.native(), ": objects are green, ignored regions amber"));
  return absl::OkStatus();
}

absl::Status Inspect(const InspectValues& values, Session& session) {
  DatasetSources sources = values.sources;
  if (!NamesFiles(sources)) {
    return UsageError("give a label file or a folder to inspect");
  }
  sources.check_pixels = true;
  CASCADE_ASSIGN_OR_RETURN(const LoadedDataset loaded, LoadAndWarn(sources));
  const Summary summary = Summarise(loaded);
  session.json() ? PrintAsJson(loaded, summary) : PrintAsText(loaded, summary);
  return values.draw.empty() ? absl::OkStatus() : WriteSheet(loaded, values.draw);
}

}  // namespace

void AddDatasetInspect(Commands& commands) {
  Command inspect{"dataset inspect", "Check training data and describe it; needs no server"};
  InspectValues& values = inspect.Runs(Inspect);
  inspect.Positional("PATH", values.sources.data, "The same as --data").required = false;
  AddSourceFlags(inspect, values.sources);
  inspect.Flag("--draw", "PATH", values.draw,
               "Write a contact sheet of the boxes: a .jpg or .png file, or into a folder");
  commands.push_back(std::move(inspect));
}

}  // namespace cascade::cli
