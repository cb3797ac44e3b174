#include "cascade/dataset/image_finder.h"

#include <algorithm>
#include <climits>
#include <system_error>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "cascade/dataset/files.h"
#include "cascade/dataset/text.h"

namespace cascade {
namespace {

namespace fs = std::filesystem;

constexpr const char* kImageFolders[] = {"images", "Images", "JPEGImages", "img", "imgs"};

bool IsLabelFolder(const fs::path& name) {
  const std::string lower = absl::AsciiStrToLower(name.native());
  return lower.starts_with("annot") || lower.starts_with("label") || lower.starts_with("xml") ||
         lower == "ann" || lower == "anns";
}

bool IsFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

// Rewrites a path from any system with forward slashes; false if it cannot be a path.
bool Normalise(std::string& written) {
  std::ranges::replace(written, '\\', '/');
  if (written.size() > 2 && written[1] == ':' && written[2] == '/') written.insert(0, 1, '/');
  while (written.starts_with("./")) written.erase(0, 2);
  return !written.empty() && written.size() < PATH_MAX && written.find('\0') == std::string::npos;
}

// "/a/b/c" gives "a/b/c", "b/c" and "c".
std::vector<fs::path> Tails(const fs::path& path) {
  constexpr size_t kMaxTails = 6;
  std::vector<fs::path> tails;
  for (fs::path rest = path; rest.has_filename() && tails.size() < kMaxTails;
       rest = rest.parent_path()) {
    if (rest.filename() == "..") break;
    tails.insert(tails.begin(), tails.empty() ? rest.filename() : rest.filename() / tails.front());
  }
  return tails;
}

// The only entry under `key`, or `exact` if that is one of several.
std::optional<std::string> Pick(const std::multimap<std::string, std::string>& entries,
                                const std::string& exact) {
  const auto [first, last] = entries.equal_range(FoldName(exact));
  if (first != last && std::next(first) == last) return first->second;
  for (auto entry = first; entry != last; ++entry) {
    if (entry->second == exact) return exact;
  }
  return {};
}

// Where tools and datasets keep the images of the label file.
std::vector<fs::path> ConventionalFolders(const fs::path& labels, const std::string& hint) {
  const fs::path folder = labels.parent_path();
  std::vector<fs::path> folders{folder};
  // Annotations/a/b.xml is about Images/a/b.jpg.
  std::error_code ignored;
  fs::path above = folder;
  fs::path below;
  fs::path named = fs::absolute(folder / "_", ignored).lexically_normal().parent_path();
  std::vector<fs::path> roots{folder};
  for (; named.has_filename(); named = named.parent_path()) {
    above = Parent(above);
    if (IsLabelFolder(named.filename())) {
      for (const char* images : kImageFolders) folders.push_back(above / images / below);
      if (below.empty()) roots.push_back(above);
      break;
    }
    below = named.filename() / below;
  }
  // instances_train2017.json is about train2017/, and train_labels.csv about images/train/.
  for (const fs::path& root : roots) {
    for (const auto word : absl::StrSplit(hint, absl::ByAnyChar("_-. "), absl::SkipEmpty())) {
      folders.push_back(root / std::string(word));
      folders.push_back(root / "images" / std::string(word));
    }
    for (const char* images : kImageFolders) folders.push_back(root / images);
  }
  if (roots.size() > 1) folders.push_back(roots.back());
  std::erase_if(folders, [&](const fs::path& path) { return !fs::exists(path / ".", ignored); });
  return folders;
}

}  // namespace

fs::path Parent(const fs::path& path) {
  if (path.empty()) return "..";
  if (!path.has_filename() && path.has_relative_path()) return Parent(path.parent_path());
  return path.filename() == "." || path.filename() == ".." ? path / ".." : path.parent_path();
}

std::optional<fs::path> ImageFinder::Find(const fs::path& labels, std::string written) {
  if (!Normalise(written)) return {};
  const fs::path path = written;
  const fs::path beside = labels.parent_path();
  const bool complete = HasImageExtension(path);
  if (complete && IsFile(beside / path)) return beside / path;

  std::vector<std::pair<fs::path, fs::path>> places{{beside, path}};
  // A bare name in the working directory may be a namesake, so it waits for the usual folders.
  if (path.has_parent_path()) places.emplace_back("", path);
  for (const fs::path& tail : Tails(path)) {
    for (const fs::path& folder : UsualFolders(labels)) places.emplace_back(folder, tail);
    if (tail.has_parent_path()) places.emplace_back(Parent(beside), tail);
  }
  if (complete) {
    places.emplace_back("", path);
    for (const auto& [folder, relative] : places) {
      if (IsFile(folder / relative)) return folder / relative;
    }
  }
  for (const auto& [folder, relative] : places) {
    if (auto found = MatchLoosely(folder, relative); found && *found != labels) return found;
  }
  return {};
}

std::optional<fs::path> ImageFinder::Search(const fs::path& root, std::string written) {
  if (!Normalise(written)) return {};
  const fs::path path = written;
  if (path.is_relative() && path.has_parent_path()) return {};
  std::vector<fs::path> found;
  std::vector<std::pair<fs::path, int>> folders{{root, 0}};
  constexpr size_t kMaxFolders = 200;
  for (size_t i = 0; i < folders.size(); ++i) {
    const auto [folder, depth] = folders[i];
    const auto match = MatchLoosely(folder, path.filename());
    if (match && HasImageExtension(*match)) found.push_back(*match);
    if (depth == 2) continue;
    for (const std::string& name : List(folder).folders) {
      if (folders.size() == kMaxFolders) return {};
      folders.emplace_back(folder / name, depth + 1);
    }
  }
  if (found.size() != 1) return {};
  return found.front();
}

std::optional<fs::path> ImageFinder::MatchLoosely(fs::path folder, const fs::path& relative) {
  for (const fs::path& part : relative.parent_path()) {
    if (part.is_absolute() || part == "." || part == "..") {
      folder /= part;
    } else if (const auto name = Pick(List(folder).names, part)) {
      folder /= *name;
    } else {
      return {};
    }
  }
  const Listing& listing = List(folder);
  const fs::path name = relative.filename();
  if (const auto same = Pick(listing.names, name); same && IsFile(folder / *same)) {
    return folder / *same;
  }
  const auto converted = Pick(listing.stems, HasImageExtension(name) ? name.stem() : name);
  if (!converted) return {};
  return folder / *converted;
}

const ImageFinder::Listing& ImageFinder::List(const fs::path& folder) {
  const std::lock_guard lock(mutex_);
  const auto [cached, is_new] = listings_.try_emplace(folder.native());
  Listing& listing = cached->second;
  if (!is_new) return listing;
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error), end; entry != end;
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    listing.names.emplace(FoldName(name.native()), name);
    if (std::error_code ignored; entry->is_directory(ignored)) {
      if (!name.native().starts_with('.')) listing.folders.push_back(name);
    } else if (HasImageExtension(name)) {
      listing.stems.emplace(FoldName(name.stem().native()), name);
    }
  }
  return listing;
}

const std::vector<fs::path>& ImageFinder::UsualFolders(const fs::path& labels) {
  const bool table = Extension(labels) == ".json" || Extension(labels) == ".csv";
  const std::string hint = table ? labels.stem() : "";
  const std::lock_guard lock(mutex_);
  const auto [cached, is_new] = usual_folders_.try_emplace(table ? labels : labels.parent_path());
  if (is_new) cached->second = ConventionalFolders(labels, hint);
  return cached->second;
}

}  // namespace cascade
