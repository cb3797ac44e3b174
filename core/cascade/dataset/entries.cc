#include "cascade/dataset/entries.h"

#include <algorithm>
#include <optional>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/image_finder.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

namespace fs = std::filesystem;

struct Lookup {
  LabelFile* file;
  Record* record;
  std::optional<fs::path> image;
  bool searched = false;
};

void FindImage(ImageFinder& finder, const fs::path& root, Lookup& lookup) {
  for (const std::string& name : lookup.record->names) {
    lookup.image = finder.Find(lookup.file->path, name);
    if (lookup.image) return;
  }
  if (lookup.record->embedded) {
    lookup.image = lookup.file->path;
    return;
  }
  lookup.searched = true;
  for (const std::string& name : lookup.record->names) {
    lookup.image = finder.Search(root, name);
    if (lookup.image) return;
  }
}

std::string NotFound(const Record& record) {
  const auto complete = std::ranges::find_if(record.names, HasImageExtension);
  const std::string& name = complete != record.names.end() ? *complete : record.names.front();
  if (name.empty()) return "the name of the image is missing";
  if (Printable(name) != name) {
    return "cannot find the image " + Quoted(name) + "; is this file saved as UTF-8?";
  }
  return complete != record.names.end() ? "cannot find the image " + Quoted(name)
                                        : "cannot find exactly one image named " + Quoted(name);
}

}  // namespace

void EntryList::AddPath(const fs::path& path, Role role) {
  std::error_code ignored;
  working_directory_ = fs::current_path(ignored);
  const size_t earlier_errors = findings.errors.count();
  Survey survey = SurveyPath(path, role);
  findings.Append(survey.findings);
  std::set<std::string> named;
  AddLabelled(survey, role, named);
  AddUnlabelled(path, survey, role, named);
  for (const fs::path& vec : survey.vecs) {
    if (role == Role::kNegatives) {
      findings.errors.Add(vec, 0, "a .vec file holds examples of the object, not backgrounds");
    }
    Add(vec, ItemKind::kVec);
    formats.insert("OpenCV .vec");
  }
  if (named.empty() && survey.images.empty() && survey.vecs.empty() &&
      findings.errors.count() == earlier_errors) {
    findings.errors.Add(path, 0, "it holds no images, and no labels that name any");
  }
}

void EntryList::AddLabelled(Survey& survey, Role role, std::set<std::string>& named) {
  std::vector<Lookup> lookups;
  for (LabelFile& file : survey.label_files) {
    findings.Append(file.findings);
    formats.insert(FormatName(file.format));
    for (Record& record : file.records) lookups.push_back({&file, &record});
  }
  ImageFinder finder;
  ParallelFor(lookups.size(), [&](size_t i) { FindImage(finder, survey.root, lookups[i]); });
  std::set<fs::path> searched_folders;
  for (const auto& [file, record, image, searched] : lookups) {
    if (!image) {
      findings.errors.Add(file->path, record->line, NotFound(*record));
      continue;
    }
    if (searched && searched_folders.insert(image->parent_path()).second) {
      findings.warnings.Add(file->path, record->line,
                            "the image is not where expected; using " + image->native());
    }
    named.insert(Key(*image));
    const bool crop = file->format == LabelFormat::kImageList && role == Role::kPositives;
    Add(*image, crop ? ItemKind::kCrop : ItemKind::kPhoto)
        .mentions.push_back({file->path, role, std::move(*record)});
  }
}

void EntryList::AddUnlabelled(const fs::path& path, const Survey& survey, Role role,
                              const std::set<std::string>& named) {
  std::vector<fs::path> images = survey.images;
  if (!named.empty()) {
    std::erase_if(images, [&](const fs::path& image) { return named.contains(Key(image)); });
  }
  if (images.empty()) return;
  const bool backgrounds = role == Role::kNegatives || survey.unlabelled_are_backgrounds;
  if (!backgrounds && !survey.label_files.empty()) {
    return findings.warnings.Add(
        images.front(), 0,
        absl::StrCat("left out, as no labels name it",
                     images.size() > 1 ? absl::StrCat("; so are ", images.size() - 1, " more") : "",
                     ". Give backgrounds with --negatives"));
  }
  if (survey.label_files.empty()) formats.insert("plain images");
  if (!backgrounds && role == Role::kData) {
    findings.warnings.Add(path, 0, "no labels found, so each image counts as a crop of the object");
  }
  for (const fs::path& image : images) Add(image, backgrounds ? ItemKind::kPhoto : ItemKind::kCrop);
}

Entry& EntryList::Add(const fs::path& path, ItemKind kind) {
  const auto [found, is_new] = index_.try_emplace(Key(path), entries.size());
  if (is_new) return entries.emplace_back(Entry{path, kind});
  Entry& entry = entries[found->second];
  if (entry.kind != kind) {
    findings.errors.Add(path, 0, "it is given both as a crop and as a photo or background");
  }
  return entry;
}

std::string EntryList::Key(const fs::path& path) const {
  return (working_directory_ / path).lexically_normal();
}

}  // namespace cascade
