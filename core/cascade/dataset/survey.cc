#include "cascade/dataset/survey.h"

#include <algorithm>
#include <set>
#include <system_error>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/image_finder.h"
#include "cascade/dataset/text.h"
#include "cascade/dataset/yolo_configs.h"

namespace cascade {
namespace {

namespace fs = std::filesystem;

bool IsFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path / ".", ignored);
}

bool Exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool MayHoldLabels(const fs::path& path) {
  static constexpr std::string_view kExtensions[] = {".xml", ".json", ".csv",  ".tsv", ".txt",
                                                     ".dat", ".lst",  ".info", ".idx"};
  return std::ranges::count(kExtensions, Extension(path)) != 0 && !IsClassList(path);
}

bool NamedForBackgrounds(const fs::path& list) {
  const std::string name = absl::AsciiStrToLower(list.filename().native());
  return name.starts_with("bg") || name.starts_with("neg") || name.starts_with("background");
}

// Where YOLO keeps the labels of a folder of images: its last "images" becomes "labels".
std::optional<fs::path> YoloLabelFolder(const fs::path& images) {
  fs::path below;
  for (fs::path rest = (images / "_").parent_path(); rest.has_filename();
       rest = rest.parent_path()) {
    if (rest.filename() == "images" || rest.filename() == "JPEGImages") {
      fs::path labels = rest.parent_path() / "labels" / below;
      if (IsFolder(labels)) return labels;
    }
    below = rest.filename() / below;
  }
  return {};
}

const char* UnknownFormat(const fs::path& path) {
  if (Extension(path) == ".csv") {
    return "the table needs a header with the columns filename, class, xmin, ymin, xmax and ymax";
  }
  return "the file is empty or in no known format: OpenCV info.dat, bg.txt or .vec, LabelMe XML, "
         "labelme JSON, Pascal VOC, COCO, YOLO, dlib XML or CSV";
}

using Parser = void (*)(std::string_view, LabelFile&);

LabelFile ReadLabelFile(const fs::path& path, Parser parse = ParseLabels) {
  LabelFile file{.path = path};
  if (const auto text = ReadLabelText(path); text.ok()) {
    parse(*text, file);
  } else {
    file.findings.errors.Add(path, 0, text.status());
  }
  return file;
}

class Surveyor {
 public:
  explicit Surveyor(Role role) : role_(role) {}

  Survey Run(const fs::path& path) && {
    survey_.root = IsFolder(path) ? path : path.parent_path();
    std::error_code error;
    if (!fs::exists(fs::status(path, error))) {
      survey_.findings.errors.Add(path, 0, error.message());
    } else if (IsFolder(path)) {
      AddNamedFolder(path);
    } else {
      AddNamedFile(path);
    }
    for (LabelFile& file : survey_.label_files) {
      if (file.format != LabelFormat::kYolo) continue;
      survey_.unlabelled_are_backgrounds = true;
      NameClasses(named_config_ ? *named_config_ : configs_.Above(file.path.parent_path()), file);
    }
    return std::move(survey_);
  }

 private:
  void AddNamedFolder(const fs::path& path) {
    const std::optional<YoloConfig>& config = configs_.In(path);
    if (!config || config->train.empty()) return AddFolder(path);
    survey_.findings.warnings.Add(config->path, config->train_line,
                                  "using only the training split; name another's folder to use it");
    AddTrainingSplit(*config);
  }

  void AddNamedFile(const fs::path& path) {
    if (Extension(path) == ".vec") return survey_.vecs.push_back(path);
    if (HasImageExtension(path)) return survey_.images.push_back(path);
    if (IsYaml(path) || IsClassList(path)) {
      named_config_ = configs_.Read(path);
      if (!named_config_->train.empty()) return AddTrainingSplit(*named_config_);
      if (!named_config_->names.empty()) return AddFolder(path.parent_path() / "");
    } else if (Parent(path.parent_path()).filename() == "ImageSets") {
      return AddVocSplit(path);
    } else if (LabelFile file = ReadLabelFile(path);
               file.format != LabelFormat::kUnknown || file.findings.errors.count() > 0) {
      return AddLabelFile(std::move(file));
    }
    if (survey_.findings.errors.count() == 0)
      survey_.findings.errors.Add(path, 0, UnknownFormat(path));
  }

  // A list of images that have YOLO labels is one of Darknet's splits.
  void AddLabelFile(LabelFile file) {
    std::vector<fs::path> labels;
    if (file.format == LabelFormat::kImageList && role_ == Role::kData) {
      ImageFinder finder;
      for (const Record& record : file.records) {
        std::optional<fs::path> image = finder.Find(file.path, record.names.front());
        if (!image) continue;
        fs::path label = image->replace_extension(".txt");
        if (const auto folder = YoloLabelFolder(label.parent_path()); folder && !Exists(label)) {
          label = *folder / label.filename();
        }
        if (label != file.path && Exists(label)) labels.push_back(label);
      }
    }
    survey_.label_files.push_back(std::move(file));
    for (LabelFile& yolo : ReadAll(labels, ParseYoloLabels)) {
      survey_.label_files.push_back(std::move(yolo));
    }
  }

  // ImageSets/Main/train.txt has the name of an annotation at the start of each line.
  void AddVocSplit(const fs::path& path) {
    const auto text = ReadLabelText(path);
    if (!text.ok()) return survey_.findings.errors.Add(path, 0, text.status());
    survey_.root = Parent(Parent(path.parent_path()));
    std::vector<fs::path> annotations;
    for (LineReader lines(*text); lines.Next();) {
      const auto annotation = [&](std::string_view name) {
        return survey_.root / "Annotations" / (std::string(name) + ".xml");
      };
      const fs::path whole = annotation(lines.line());
      annotations.push_back(Exists(whole) ? whole : annotation(SplitWords(lines.line())[0]));
    }
    survey_.label_files = ReadAll(annotations, ParseLabels);
  }

  void AddTrainingSplit(const YoloConfig& config) {
    named_config_ = config;
    for (const fs::path& written : named_config_->train) {
      // Roboflow writes a stray "../", and a root is often a folder on another machine.
      fs::path path = config.path.parent_path() / written;
      for (auto first = written.begin(); !Exists(path) && first != written.end(); ++first) {
        path = config.path.parent_path();
        for (auto part = first; part != written.end(); ++part) path /= *part;
      }
      if (!Exists(path)) {
        survey_.findings.errors.Add(config.path, config.train_line,
                                    "cannot find the training split " + Quoted(written.native()));
      } else {
        IsFolder(path) ? AddFolder(path) : AddLabelFile(ReadLabelFile(path, ParseList));
      }
    }
    survey_.unlabelled_are_backgrounds = true;
  }

  void AddFolder(const fs::path& folder) {
    std::vector<fs::path> files = List(folder.empty() ? "." : folder);
    if (const auto labels = YoloLabelFolder(folder); labels && role_ == Role::kData) {
      std::ranges::move(List(*labels), std::back_inserter(files));
    }
    std::vector<fs::path> candidates;
    std::vector<fs::path> vecs;
    std::vector<fs::path> unused;
    for (fs::path& file : files) {
      if (IsYaml(file) || IsClassList(file)) continue;
      (HasImageExtension(file)     ? survey_.images
       : MayHoldLabels(file)       ? candidates
       : Extension(file) == ".vec" ? vecs
                                   : unused)
          .push_back(std::move(file));
    }
    AddCandidates(ReadAll(candidates, ParseLabels), unused);
    // A .vec beside images or labels was most likely made from them.
    const bool vecs_only = survey_.images.empty() && survey_.label_files.empty();
    std::ranges::move(vecs, std::back_inserter(vecs_only ? survey_.vecs : unused));
    if (unused.empty()) return;
    survey_.findings.warnings.Add(
        unused.front(), 0,
        absl::StrCat(
            "not used as an image or as labels",
            unused.size() > 1 ? absl::StrCat("; nor are ", unused.size() - 1, " more") : ""));
  }

  // Keeps those of a folder's text files that are labels.
  void AddCandidates(std::vector<LabelFile> files, std::vector<fs::path>& unused) {
    std::set<fs::path> stems;
    if (!files.empty()) {
      for (const fs::path& image : survey_.images) stems.insert(image.stem());
    }
    std::vector<fs::path> suspects;
    const bool yolo =
        named_config_ || std::ranges::count(files, LabelFormat::kYolo, &LabelFile::format) > 0;
    for (LabelFile& file : files) {
      const std::string extension = Extension(file.path);
      if (file.format == LabelFormat::kUnknown && stems.contains(file.path.stem())) {
        if (yolo && extension == ".txt") {
          file = ReadLabelFile(file.path, ParseYoloLabels);  // It is empty, or has a fault.
        } else {
          suspects.push_back(file.path);
        }
      } else if (file.format == LabelFormat::kUnknown && extension == ".csv") {
        suspects.push_back(file.path);
      }
      bool use = file.format != LabelFormat::kUnknown;
      if (file.format == LabelFormat::kImageList) {
        // Beside images, a list may as well be a test split.
        use = survey_.images.empty() || (role_ == Role::kData && NamedForBackgrounds(file.path));
      } else if (extension == ".xml" || extension == ".json") {
        use |= file.findings.errors.count() > 0;
      }
      use ? survey_.label_files.push_back(std::move(file)) : unused.push_back(file.path);
    }
    // Photos whose labels we cannot read must not pass for crops.
    if (role_ == Role::kData && survey_.label_files.empty() && !suspects.empty()) {
      survey_.findings.errors.Add(suspects.front(), 0, UnknownFormat(suspects.front()));
    }
  }

  std::vector<fs::path> List(const fs::path& folder) {
    auto files = ListFiles(folder);
    if (files.ok()) return *std::move(files);
    survey_.findings.errors.Add(folder, 0, files.status());
    return {};
  }

  static std::vector<LabelFile> ReadAll(const std::vector<fs::path>& paths, Parser parse) {
    std::vector<LabelFile> files(paths.size());
    ParallelFor(paths.size(), [&](size_t i) { files[i] = ReadLabelFile(paths[i], parse); });
    return files;
  }

  Role role_;
  Survey survey_;
  std::optional<YoloConfig> named_config_;
  YoloConfigs configs_{survey_.findings.errors};
};

}  // namespace

Survey SurveyPath(const fs::path& path, Role role) { return Surveyor(role).Run(path); }

}  // namespace cascade
