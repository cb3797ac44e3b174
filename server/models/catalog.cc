#include "server/models/catalog.h"

#include <algorithm>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/model/xml.h"
#include "cascade/wire/names.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

constexpr size_t kCachedVersions = 64;

absl::Status FolderModelError(const std::string& name) {
  return absl::FailedPreconditionError(
      absl::StrCat(Quoted(name),
                   " is a file in one of the server's model folders, which cannot be changed from "
                   "here: use another name"));
}

auto Key(const v1::Model& model) { return std::pair(model.name(), model.version()); }

}  // namespace

absl::StatusOr<ServedModelPtr> Catalog::Resolve(const std::string& reference) {
  const absl::StatusOr<v1::Model> version = store_.Get(reference);
  if (IsInFolder(reference, version.status())) {
    CASCADE_ASSIGN_OR_RETURN(const ModelFolders::Loaded loaded, folders_.Get(reference));
    return loaded.model;
  }
  CASCADE_RETURN_IF_ERROR(version.status());
  if (ServedModelPtr cached = FindCached(*version)) return cached;

  const std::lock_guard load_lock(load_mutex_);
  if (ServedModelPtr cached = FindCached(*version)) return cached;
  // By the reference again, since the version that it meant may have been deleted meanwhile.
  CASCADE_ASSIGN_OR_RETURN(const ModelFile file, store_.GetFile(reference));
  CASCADE_ASSIGN_OR_RETURN(const Model model, ReadModelXml(file.xml));
  ServedModelPtr served = std::make_shared<ServedModel>(file.facts, Scanner(model));
  const std::lock_guard lock(cache_mutex_);
  cache_.push_front(served);
  if (cache_.size() > kCachedVersions) cache_.pop_back();
  return served;
}

absl::Status Catalog::CheckNewVersion(const std::string& name) const {
  CASCADE_RETURN_IF_ERROR(wire::CheckModelName(name));
  return IsInFolder(name, store_.Get(name).status()) ? FolderModelError(name) : absl::OkStatus();
}

absl::StatusOr<v1::Model> Catalog::Import(const v1::ImportModelRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckNewVersion(request.name()));
  CASCADE_ASSIGN_OR_RETURN(ModelFile file, ReadModelFile(request.xml()));
  file.facts.set_name(request.name());
  return store_.Add(file, request.request_id());
}

absl::StatusOr<ModelFile> Catalog::Export(const std::string& reference) {
  absl::StatusOr<ModelFile> file = store_.GetFile(reference);
  if (!IsInFolder(reference, file.status())) return file;
  CASCADE_ASSIGN_OR_RETURN(const ModelFolders::Loaded loaded, folders_.Get(reference));
  return ModelFile{loaded.model->facts, *loaded.xml};
}

absl::StatusOr<v1::Model> Catalog::Get(const std::string& reference) {
  absl::StatusOr<v1::Model> model = store_.Get(reference);
  if (!IsInFolder(reference, model.status())) return model;
  CASCADE_ASSIGN_OR_RETURN(const ModelFolders::Loaded loaded, folders_.Get(reference));
  return loaded.model->facts;
}

absl::StatusOr<v1::GetModelResponse> Catalog::GetMeasured(const std::string& reference) {
  CASCADE_ASSIGN_OR_RETURN(const v1::Model model, Get(reference));
  return store_.WithMeasurement(model);
}

absl::StatusOr<v1::ListModelsResponse> Catalog::List(const v1::ListModelsRequest& request) {
  CASCADE_ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  const std::string& token = request.page_token();
  const std::string after = token.substr(0, token.rfind('@'));
  int after_version = 0;
  if (!token.empty() &&
      (after == token || !absl::SimpleAtoi(token.substr(after.size() + 1), &after_version))) {
    return BadPageToken();
  }
  CASCADE_ASSIGN_OR_RETURN(auto models, store_.List(after, after_version, size + 1));
  for (const std::string& name : folders_.Names()) {
    if (name <= after || store_.Get(name).ok()) continue;
    if (const auto loaded = folders_.Get(name); loaded.ok()) models.push_back(loaded->model->facts);
  }
  std::ranges::sort(models, {}, Key);

  v1::ListModelsResponse page;
  if (std::ssize(models) > size) {
    models.resize(size);
    page.set_next_page_token(absl::StrCat(models.back().name(), "@", models.back().version()));
  }
  page.mutable_models()->Add(models.begin(), models.end());
  return page;
}

absl::Status Catalog::Delete(const std::string& reference) {
  const absl::Status status = store_.Delete(reference);
  return IsInFolder(reference, status) ? FolderModelError(reference) : status;
}

absl::StatusOr<v1::Model> Catalog::SetAlias(const std::string& reference,
                                            const std::string& alias) {
  absl::StatusOr<v1::Model> model = store_.SetAlias(reference, alias);
  if (IsInFolder(reference, model.status())) return FolderModelError(reference);
  return model;
}

bool Catalog::IsInFolder(const std::string& reference, const absl::Status& stored) const {
  return absl::IsNotFound(stored) && folders_.Has(reference);
}

ServedModelPtr Catalog::FindCached(const v1::Model& version) {
  const std::lock_guard lock(cache_mutex_);
  const auto found = std::ranges::find_if(cache_, [&](const ServedModelPtr& model) {
    return model->facts.version() == version.version() && model->facts.name() == version.name();
  });
  if (found == cache_.end()) return nullptr;
  cache_.splice(cache_.begin(), cache_, found);
  return cache_.front();
}

}  // namespace cascade::server
