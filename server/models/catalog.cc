#include "server/models/catalog.h"

#include <algorithm>
#include <set>

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/wire/names.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

absl::Status FolderModelError(const std::string& name) {
  return absl::FailedPreconditionError(
      absl::StrCat(Quoted(name),
                   " is a file in one of the server's model folders, which cannot be changed from "
                   "here: use another name"));
}

auto Key(const v1::Model& model) { return std::pair(model.name(), model.version()); }

}  // namespace

absl::Status Catalog::Start() {
  return store_.shared() ? mirror_.emplace(store_, cache_).Start() : absl::OkStatus();
}

absl::StatusOr<ServedModelPtr> Catalog::Resolve(const std::string& reference) {
  const absl::StatusOr<v1::Model> version =
      mirror_ ? mirror_->Find(reference) : store_.Get(reference);
  if (IsInFolder(reference, version.status())) {
    CASCADE_ASSIGN_OR_RETURN(const ModelFolders::Loaded loaded, folders_.Get(reference));
    return loaded.model;
  }
  if (!version.ok() && !IsDatabaseUp()) {
    return absl::UnavailableError(absl::StrCat("the database is unavailable, and had no model ",
                                               Quoted(reference), " when last seen"));
  }
  CASCADE_RETURN_IF_ERROR(version.status());
  CASCADE_ASSIGN_OR_RETURN(ServedModelPtr model, cache_.Load(reference, *version));
  cache_.Keep(reference, model);
  return model;
}

void Catalog::AwaitReplicas() {
  if (mirror_) mirror_->AwaitReplicas();
}

absl::Status Catalog::CheckNewVersion(const std::string& name) const {
  CASCADE_RETURN_IF_ERROR(wire::CheckModelName(name));
  return IsInFolder(name, store_.Get(name).status()) ? FolderModelError(name) : absl::OkStatus();
}

absl::StatusOr<v1::Model> Catalog::Import(const v1::ImportModelRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckNewVersion(request.name()));
  CASCADE_ASSIGN_OR_RETURN(ModelFile file, ReadModelFile(request.xml()));
  file.facts.set_name(request.name());
  absl::StatusOr<v1::Model> model = store_.Add(file, request.request_id());
  if (model.ok()) AwaitReplicas();
  return model;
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
  // Any stored name that could hide a file on this page is among them.
  std::set<std::string> stored;
  for (const v1::Model& model : models) stored.insert(model.name());
  const size_t most = models.size() + size;  // Each file that is listed must be read.
  for (const std::string& name : folders_.Names()) {
    if (models.size() > most) break;
    if (name <= after || stored.contains(name)) continue;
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
  if (IsInFolder(reference, status)) return FolderModelError(reference);
  CASCADE_RETURN_IF_ERROR(status);
  const ModelReference deleted(reference);
  cache_.DropIf([&](const std::string&, const v1::Model& model) {
    return model.name() == deleted.name &&
           model.version() == deleted.version.value_or(model.version());
  });
  AwaitReplicas();
  return absl::OkStatus();
}

absl::StatusOr<v1::Model> Catalog::SetAlias(const std::string& reference,
                                            const std::string& alias) {
  absl::StatusOr<v1::Model> model = store_.SetAlias(reference, alias);
  if (IsInFolder(reference, model.status())) return FolderModelError(reference);
  if (model.ok()) AwaitReplicas();
  return model;
}

absl::Status Catalog::DeleteAlias(const std::string& reference) {
  absl::Status status = store_.DeleteAlias(reference);
  if (status.ok()) AwaitReplicas();
  return status;
}

bool Catalog::IsInFolder(const std::string& reference, const absl::Status& stored) const {
  return absl::IsNotFound(stored) && folders_.Has(reference);
}

}  // namespace cascade::server
