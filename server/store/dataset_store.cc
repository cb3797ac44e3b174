#include "server/store/dataset_store.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/v1/job.pb.h"
#include "cascade/wire/dataset.h"
#include "cascade/wire/digest.h"
#include "cascade/wire/limits.h"
#include "server/store/chunks.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

constexpr size_t kNameDigits = 16;

absl::Status CheckCount(int chunks) {
  if (chunks <= wire::kMaxChunksPerCall) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a call takes at most ", wire::kMaxChunksPerCall, " chunks"));
}

absl::Status MissingChunk(const std::string& owner) {
  return absl::FailedPreconditionError(
      absl::StrCat("a chunk of ", owner, " is not on the server: run the upload again"));
}

template <class Digests>
absl::StatusOr<std::string> JoinChunks(Transaction& sql, const Digests& digests, size_t max_bytes,
                                       const std::string& owner) {
  std::string bytes;
  for (const auto& digest : digests) {
    const auto row =
        sql.First("SELECT bytes FROM chunks JOIN chunk_bytes ON chunk = id WHERE digest = ?",
                  {Blob{{digest.data(), digest.size()}}});
    if (!row) return MissingChunk(owner);
    bytes += (*row)[0].bytes;
    if (bytes.size() > max_bytes) {
      return absl::InvalidArgumentError(
          absl::StrCat(owner, " is larger than the limit of ", max_bytes >> 20, " MiB"));
    }
  }
  return bytes;
}

absl::StatusOr<int64_t> SizeOf(const google::protobuf::RepeatedPtrField<std::string>& digests,
                               const ChunkSizes& sizes, const std::string& owner) {
  int64_t size = 0;
  for (const std::string& digest : digests) {
    const auto found = sizes.find(digest);
    if (found == sizes.end()) return MissingChunk(owner);
    size += found->second;
  }
  if (size <= wire::kMaxItemBytes) return size;
  return absl::InvalidArgumentError(absl::StrCat(owner, " is larger than the limit of 1 GiB"));
}

absl::StatusOr<v1::Dataset> Insert(Transaction& sql, const std::string& name,
                                   const v1::CreateDatasetRequest& request,
                                   const v1::Manifest& manifest) {
  // The update only locks a row that is there, against its deletion.
  const std::vector<Row> row = sql.Run(
      "INSERT INTO datasets VALUES (?, ?, ?) "
      "ON CONFLICT (name) DO UPDATE SET message = datasets.message RETURNING message",
      {name, Blob{}, Blob{absl::StrJoin(request.manifest_chunks(), "")}});
  std::vector<std::string_view> digests(request.manifest_chunks().begin(),
                                        request.manifest_chunks().end());
  for (const v1::Item& item : manifest.items()) {
    digests.insert(digests.end(), item.chunks().begin(), item.chunks().end());
  }
  const ChunkSizes sizes = UseChunks(sql, name, std::move(digests));
  CASCADE_RETURN_IF_ERROR(SizeOf(request.manifest_chunks(), sizes, "the manifest").status());
  if (!row[0][0].bytes.empty()) return ParseStored<v1::Dataset>(row[0][0].bytes);

  v1::Dataset dataset;
  dataset.set_name(name);
  dataset.set_files(manifest.items_size());
  *dataset.mutable_create_time() = Now(sql);
  for (const v1::Item& item : manifest.items()) {
    CASCADE_ASSIGN_OR_RETURN(const int64_t size, SizeOf(item.chunks(), sizes, item.name()));
    dataset.set_size_bytes(dataset.size_bytes() + size);
    dataset.set_objects(dataset.objects() + (item.kind() == v1::ITEM_KIND_CROP) +
                        std::ranges::count(item.objects(), false, &v1::Object::ignored));
  }
  sql.Run("UPDATE datasets SET message = ? WHERE name = ?",
          {Blob{dataset.SerializeAsString()}, name});
  return dataset;
}

absl::StatusOr<v1::Dataset> DatasetIn(const std::optional<Row>& row, const std::string& name) {
  if (row) return ParseStored<v1::Dataset>((*row)[0].bytes);
  return absl::NotFoundError(
      absl::StrCat("there is no dataset ", Quoted(name), ": see `cascadectl dataset list`"));
}

absl::StatusOr<v1::Dataset> FindDataset(Transaction& sql, const std::string& name) {
  return DatasetIn(sql.First("SELECT message FROM datasets WHERE name = ?", {name}), name);
}

v1::Manifest Union(v1::Manifest base, const v1::Manifest& added) {
  const auto content = [](const v1::Item& item) { return absl::StrJoin(item.chunks(), ""); };
  absl::flat_hash_set<std::string> replaced;
  for (const v1::Item& item : added.items()) replaced.insert(content(item));
  v1::Manifest both;
  for (v1::Item& item : *base.mutable_items()) {
    if (!replaced.contains(content(item))) *both.add_items() = std::move(item);
  }
  both.MergeFrom(added);
  return both;
}

}  // namespace

absl::StatusOr<v1::Dataset> LockDataset(Transaction& sql, const std::string& name) {
  return DatasetIn(sql.First("SELECT message FROM datasets WHERE name = ? FOR UPDATE", {name}),
                   name);
}

absl::StatusOr<v1::FindMissingChunksResponse> DatasetStore::FindMissing(
    const v1::FindMissingChunksRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckCount(request.digests_size()));
  for (const std::string& digest : request.digests()) {
    if (digest.size() != wire::kDigestBytes) {
      return absl::InvalidArgumentError("a digest is the 32 raw bytes of a SHA-256");
    }
  }
  using Answer = v1::FindMissingChunksResponse;
  return database_.Transact(Access::kLazyWrite, [&](Transaction& sql) -> absl::StatusOr<Answer> {
    const ChunkSizes held =
        HoldChunks(sql, {request.digests().begin(), request.digests().end()}, grace_.longest);
    Answer missing;
    for (const std::string& digest : request.digests()) {
      if (!held.contains(digest)) missing.add_digests(digest);
    }
    return missing;
  });
}

absl::Status DatasetStore::Put(const v1::PutChunksRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckCount(request.chunks_size()));
  std::map<std::string, std::string_view> chunks;
  for (const std::string& chunk : request.chunks()) {
    if (chunk.empty() || chunk.size() > wire::kMaxChunkBytes) {
      return absl::InvalidArgumentError("a chunk has from 1 byte to 1 MiB");
    }
    chunks.emplace(wire::Digest(chunk), chunk);
  }
  return database_.Transact(Access::kLazyWrite, [&](Transaction& sql) {
    // In the transaction, or several uploads would each count on the same room.
    CASCADE_RETURN_IF_ERROR(database_.CheckRoom(request.ByteSizeLong()));
    AddChunks(sql, chunks, grace_.longest);
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::Dataset> DatasetStore::Create(const v1::CreateDatasetRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckCount(request.manifest_chunks_size()));
  CASCADE_ASSIGN_OR_RETURN(
      const std::string bytes, database_.Transact(Access::kRead, [&](Transaction& sql) {
        return JoinChunks(sql, request.manifest_chunks(), wire::kMaxManifestBytes, "the manifest");
      }));
  v1::Manifest manifest;
  if (!manifest.ParseFromString(bytes) || manifest.items().empty()) {
    return absl::InvalidArgumentError(
        "manifest_chunks must hold a Manifest with at least one item");
  }
  CASCADE_RETURN_IF_ERROR(wire::FromProto(manifest).status());
  if (!request.base().empty()) return Extend(request.base(), manifest);
  const std::string name = absl::BytesToHexString(wire::Digest(bytes)).substr(0, kNameDigits);
  return database_.Transact(Access::kWrite,
                            [&](Transaction& sql) { return Insert(sql, name, request, manifest); });
}

absl::StatusOr<v1::Dataset> DatasetStore::Extend(const std::string& base,
                                                 const v1::Manifest& added) {
  CASCADE_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(base));
  const std::string bytes = Union(std::move(manifest), added).SerializeAsString();
  v1::PutChunksRequest chunks;
  v1::CreateDatasetRequest request;
  for (size_t start = 0; start < bytes.size(); start += wire::kMaxChunkBytes) {
    chunks.add_chunks(bytes.substr(start, wire::kMaxChunkBytes));
    request.add_manifest_chunks(wire::Digest(*chunks.chunks().rbegin()));
  }
  CASCADE_RETURN_IF_ERROR(Put(chunks));
  return Create(request);
}

absl::StatusOr<v1::Dataset> DatasetStore::Get(const std::string& name) {
  return database_.Transact(Access::kRead,
                            [&](Transaction& sql) { return FindDataset(sql, name); });
}

absl::StatusOr<v1::ListDatasetsResponse> DatasetStore::List(
    const v1::ListDatasetsRequest& request) {
  CASCADE_ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  using Page = v1::ListDatasetsResponse;
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<Page> {
    Page page;
    for (const Row& row :
         sql.Run("SELECT message FROM datasets WHERE name > ? ORDER BY name LIMIT ?",
                 {request.page_token(), size + 1})) {
      if (page.datasets_size() == size) {
        page.set_next_page_token(page.datasets(size - 1).name());
      } else {
        CASCADE_ASSIGN_OR_RETURN(*page.add_datasets(), ParseStored<v1::Dataset>(row[0].bytes));
      }
    }
    return page;
  });
}

absl::Status DatasetStore::Delete(const std::string& name) {
  CASCADE_RETURN_IF_ERROR(database_.Transact(Access::kWrite, [&](Transaction& sql) {
    CASCADE_RETURN_IF_ERROR(LockDataset(sql, name).status());
    if (const auto job = sql.First("SELECT id FROM jobs WHERE state IN (?, ?) AND dataset = ?",
                                   {v1::JOB_STATE_QUEUED, v1::JOB_STATE_RUNNING, name})) {
      return absl::FailedPreconditionError(
          absl::StrCat("job ", (*job)[0].number, " needs this dataset: wait for it or cancel it"));
    }
    sql.Run("DELETE FROM datasets WHERE name = ?", {name});
    return absl::OkStatus();
  }));
  return CollectGarbage();
}

absl::StatusOr<v1::Manifest> DatasetStore::GetManifest(const std::string& name) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<v1::Manifest> {
    CASCADE_RETURN_IF_ERROR(FindDataset(sql, name).status());
    const std::vector<Row> rows = sql.Run("SELECT manifest FROM datasets WHERE name = ?", {name});
    const auto digests = absl::StrSplit(rows[0][0].bytes, absl::ByLength(wire::kDigestBytes));
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes,
                             JoinChunks(sql, digests, wire::kMaxManifestBytes, "the manifest"));
    return ParseStored<v1::Manifest>(bytes);
  });
}

absl::StatusOr<std::string> DatasetStore::ReadItem(const v1::Item& item) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) {
    return JoinChunks(sql, item.chunks(), wire::kMaxItemBytes, item.name());
  });
}

absl::Status DatasetStore::CollectGarbage() { return FreeChunks(database_, /*also_held_until=*/0); }

absl::Status DatasetStore::CollectAbandoned() {
  const bool disk_is_short = !database_.CheckRoom(wire::kMaxMessageBytes / 8).ok();
  return FreeChunksOfQuietUploads(database_, grace_.longest,
                                  disk_is_short ? grace_.quiet_on_full_disk : grace_.quiet);
}

}  // namespace cascade::server
