#include "cascade/dataset/load.h"

#include <algorithm>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "cascade/base/status_macros.h"
#include "cascade/base/thread_pool.h"
#include "cascade/dataset/entries.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/objects.h"
#include "cascade/dataset/text.h"
#include "cascade/dataset/vec.h"
#include "cascade/image/decode.h"
#include "cascade/image/orientation.h"

namespace cascade {
namespace {

namespace fs = std::filesystem;

bool IsEmbedded(const fs::path& path) { return Extension(path) == ".json"; }

absl::StatusOr<std::string> ReadBytes(const fs::path& path) {
  if (!IsEmbedded(path)) return ReadFile(path, kMaxImageBytes);
  CASCADE_ASSIGN_OR_RETURN(const std::string text, ReadLabelText(path));
  return ExtractEmbeddedImage(text);
}

absl::StatusOr<ImageHeader> CheckImage(const fs::path& path, bool check_pixels) {
  if (!check_pixels && !IsEmbedded(path)) return ReadImageFileHeader(path);
  CASCADE_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(path));
  if (check_pixels) CASCADE_RETURN_IF_ERROR(DecodeImage(bytes).status());
  return ReadImageHeader(bytes);
}

// Opens the entry's file, and fills in the item and its facts.
absl::Status Check(const Entry& entry, const DatasetSources& sources, Item& item, ItemFacts& facts,
                   Findings& findings) {
  item = {entry.path, entry.kind};
  if (entry.kind == ItemKind::kVec) {
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes, ReadBytes(entry.path));
    CASCADE_ASSIGN_OR_RETURN(const VecInfo vec, InspectVec(bytes));
    facts = {vec.size, vec.count};
    if (vec.declared != vec.count) {
      findings.warnings.Add(entry.path, 0,
                            absl::StrFormat("the header says %d samples, but the file holds %d",
                                            vec.declared, vec.count));
    }
    return absl::OkStatus();
  }
  CASCADE_ASSIGN_OR_RETURN(const ImageHeader header, CheckImage(entry.path, sources.check_pixels));
  item.objects = PlaceObjects(entry, header, findings, sources.keep_overhang);
  facts.size = UprightSize(header.size, header.orientation);
  facts.samples = entry.kind == ItemKind::kCrop
                      ? 1
                      : static_cast<int>(std::ranges::count(item.objects, false, &Object::ignored));
  return absl::OkStatus();
}

// The commonest first.
std::string ListLabels(const std::map<std::string, int>& counts) {
  constexpr size_t kMaxListed = 100;
  std::vector<std::pair<std::string, int>> labels(counts.begin(), counts.end());
  std::ranges::sort(labels, {},
                    [](const auto& entry) { return std::pair(-entry.second, entry.first); });
  labels.resize(std::min(labels.size(), kMaxListed));
  return absl::StrJoin(labels, ", ",
                       [](std::string* out, const auto& entry) {
                         absl::StrAppend(out, Quoted(entry.first), " (", entry.second, ")");
                       }) +
         (counts.size() > kMaxListed ? ", ..." : "");
}

std::map<std::string, int> CountLabels(const std::vector<Entry>& entries) {
  std::map<std::string, int> counts;
  for (const Entry& entry : entries) {
    for (const Mention& mention : entry.mentions) {
      if (mention.role == Role::kNegatives) continue;
      for (const Shape& shape : mention.record.shapes) {
        if (!shape.label.empty()) counts[shape.label] += shape.ignored ? 0 : 1;
      }
    }
  }
  return counts;
}

std::string ChooseLabel(const DatasetSources& sources, const std::map<std::string, int>& counts,
                        Problems& errors) {
  if (!sources.label.empty()) {
    if (!counts.empty() && !counts.contains(sources.label)) {
      errors.Add({}, 0,
                 absl::StrCat("no object has the label ", Quoted(sources.label),
                              "; the labels are ", ListLabels(counts)));
    }
    return sources.label;
  }
  if (counts.size() > 1) {
    errors.Add({}, 0, "choose one of these labels with --label: " + ListLabels(counts));
  }
  return counts.size() == 1 ? counts.begin()->first : "";
}

// Their objects would become background.
void WarnOfNearMisses(const LoadedDataset& loaded, Problems& warnings) {
  for (const auto& [label, count] : loaded.label_counts) {
    if (label == loaded.label || FoldName(label) != FoldName(loaded.label)) continue;
    warnings.Add({}, 0,
                 absl::StrCat("left out the objects labelled ", Quoted(label), " (", count,
                              "), which is spelled differently from ", Quoted(loaded.label)));
  }
}

void KeepLabel(const std::string& label, Entry& entry) {
  for (Mention& mention : entry.mentions) {
    std::erase_if(mention.record.shapes,
                  [&](const Shape& shape) { return !shape.label.empty() && shape.label != label; });
  }
}

}  // namespace

absl::StatusOr<LoadedDataset> LoadDataset(const DatasetSources& sources) {
  EntryList list;
  for (const fs::path& path : sources.data) list.AddPath(path, Role::kData);
  for (const fs::path& path : sources.positives) list.AddPath(path, Role::kPositives);
  for (const fs::path& path : sources.negatives) list.AddPath(path, Role::kNegatives);

  LoadedDataset loaded;
  Findings all;
  loaded.label_counts = CountLabels(list.entries);
  loaded.label = ChooseLabel(sources, loaded.label_counts, all.errors);
  WarnOfNearMisses(loaded, all.warnings);

  const size_t count = list.entries.size();
  loaded.dataset.items.resize(count);
  loaded.facts.resize(count);
  std::vector<Findings> findings(count);
  ParallelFor(count, [&](size_t i) {
    Entry& entry = list.entries[i];
    if (!loaded.label.empty()) KeepLabel(loaded.label, entry);
    const absl::Status status =
        Check(entry, sources, loaded.dataset.items[i], loaded.facts[i], findings[i]);
    if (!status.ok()) findings[i].errors.Add(entry.path, 0, status);
  });
  all.Append(list.findings);
  for (const Findings& some : findings) all.Append(some);

  if (const size_t errors = all.errors.count(); errors > 1) {
    return absl::InvalidArgumentError(absl::StrCat(errors, " problems in the data:\n",
                                                   absl::StrJoin(all.errors.Messages(), "\n")));
  }
  if (all.errors.count() == 1) return absl::InvalidArgumentError(all.errors.Messages().front());
  loaded.formats.assign(list.formats.begin(), list.formats.end());
  loaded.warnings = all.warnings.Messages();
  return loaded;
}

absl::StatusOr<std::string> ReadItemFile(const Item& item) {
  absl::StatusOr<std::string> bytes = ReadBytes(item.name);
  if (bytes.ok()) return bytes;
  return absl::Status(bytes.status().code(),
                      absl::StrCat(Printable(item.name), ": ", bytes.status().message()));
}

}  // namespace cascade
